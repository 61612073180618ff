"""Bufferization: tensors become memrefs, and the buffers are freed.

`analysis` decides which writes need a copy, `converter` replaces the ops, and `ownership` adds the frees.
"""
