"""Runs the steps that bufferize tensors."""
