"""Runs the steps that match structured ops."""
