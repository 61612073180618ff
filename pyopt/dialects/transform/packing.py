"""Ops that choose packed layouts."""
