"""Ops that split an iteration space into parts."""
