"""Runs the steps that rewrite memrefs."""
