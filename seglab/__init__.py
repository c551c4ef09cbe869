"""What the pages of Color Segmentation Lab share."""
