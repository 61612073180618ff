"""Ops that rewrite convolutions by Winograd's method."""
