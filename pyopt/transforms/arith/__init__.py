"""Passes on the arith dialect."""
