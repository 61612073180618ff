"""Checks at run time of what the verifier cannot see: a model for each op, and a pass that inserts what they ask."""
