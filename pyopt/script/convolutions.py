"""Runs the steps that rewrite convolutions."""
