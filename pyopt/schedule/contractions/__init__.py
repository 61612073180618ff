"""Matmul-like kernels on buffers: a plan, cache blocks, packed operands and register tiles."""
