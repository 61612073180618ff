"""Runs the steps that rewrite tensors."""
