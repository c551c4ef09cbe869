"""The views that both exercise pages have."""
