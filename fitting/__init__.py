"""Fits the networks of `segcore.networks` from folders of photos. docs/fitting.md explains how."""
