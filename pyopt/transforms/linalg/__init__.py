"""Passes on the linalg dialect."""
