"""The k-means page's own views."""
