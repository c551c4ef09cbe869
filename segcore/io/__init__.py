"""Reading and writing pictures and tables."""
