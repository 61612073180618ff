"""Runs the steps that rewrite convolutions by Winograd's method."""
