"""Bufferization: tensors become memrefs, and the buffers are freed.

Each op has one of the `models`. From those, `in_place` decides as MLIR does which writes need a copy, and `analysis`
does so with fewer copies for a whole program. Either way `converter` then replaces the ops. `ownership` adds the frees.
"""
