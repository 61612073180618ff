"""Ops that run dialect conversions."""
