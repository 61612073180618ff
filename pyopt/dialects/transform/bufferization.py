"""Ops that bufferize tensors."""
