"""What the pages of Color Segmentation Lab share."""

__version__ = "0.2.0"
