"""Ops that rewrite convolutions."""
