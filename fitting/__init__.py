"""Fits the networks of `segcore.best` from folders of photos. docs/fitting.md explains how."""
