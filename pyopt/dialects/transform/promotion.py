"""Ops that give operands buffers of their own."""
