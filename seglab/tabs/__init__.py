"""The tabs that both pages have."""
