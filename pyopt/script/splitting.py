"""Runs the steps that split an iteration space into parts."""
