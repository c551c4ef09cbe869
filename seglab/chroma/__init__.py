"""The parts of the chromaticity page."""
