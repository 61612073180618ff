"""Ops that tile and split reductions."""
