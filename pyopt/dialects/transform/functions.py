"""Ops that rewrite functions and calls."""
