"""From a mask to separate objects, and their sizes. All of it works on run lengths, not on pixels."""
