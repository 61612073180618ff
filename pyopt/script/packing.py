"""Runs the steps that choose packed layouts."""
