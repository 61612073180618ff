"""What the memref and tensor dialects share: layouts, sizes, slices and reshapes. It is no dialect itself."""
