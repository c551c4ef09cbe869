"""Benchmarks, and the code that drives the running app for them and for the browser tests."""
