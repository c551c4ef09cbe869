"""The Measure page's views, and its batch."""
