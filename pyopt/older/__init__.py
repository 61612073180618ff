"""Reads IR that was written for earlier releases of MLIR, and gives today's ops.

Only `reading` is loaded for a file that today's parser and verifier accept. See docs/older-syntax.md.
"""
