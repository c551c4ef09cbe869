"""The chromaticity page's own views."""
