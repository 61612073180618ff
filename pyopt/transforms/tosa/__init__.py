"""Passes that take tosa to tosa."""
