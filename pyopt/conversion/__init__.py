"""Passes that take one dialect to another."""
