"""Runs the steps that pad operands and hoist the padding."""
