"""Runs the steps that tile and split reductions."""
