"""Runs the steps that give operands buffers of their own."""
