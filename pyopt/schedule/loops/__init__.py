"""All other kernels on buffers, as loops over vectors: elementwise ops, reductions and transposes."""
