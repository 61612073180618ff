"""Ops that match structured ops."""
