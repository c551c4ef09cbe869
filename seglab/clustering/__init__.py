"""The parts of the repetitive k-means page."""
