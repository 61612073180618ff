"""Loops and accesses as sets of integer points, and the dependences between them. isl does the arithmetic.

`models` is what ops say of themselves, `terms` and `scope` turn that into sets, and `dependences` and `windows` ask the
questions. Whatever cannot be described is taken to be anything, so an answer errs towards "dependent".
"""
