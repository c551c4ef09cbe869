"""Repetitive k-means: many exact runs of Lloyd's algorithm, aligned and counted."""
