"""Ops that rewrite tensors."""
