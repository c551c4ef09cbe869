"""A visitor's work, the actions that change it, and the results that follow from it."""
