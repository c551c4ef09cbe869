"""A class on one server that is told it has 690 MB, driven through Chromium on loopback."""
