"""Runs the steps that run dialect conversions."""
