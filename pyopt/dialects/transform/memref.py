"""Ops that rewrite memrefs."""
