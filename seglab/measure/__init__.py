"""Measuring, scoring and batches."""
