"""Checks a module against the TOSA specification, which allows less than the dialect does."""
