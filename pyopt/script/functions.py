"""Runs the steps that rewrite functions and calls."""
