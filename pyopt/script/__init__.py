"""Runs scripts of the transform dialect."""
