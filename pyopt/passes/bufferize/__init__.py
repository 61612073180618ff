"""From tensors to buffers, and freeing those."""
