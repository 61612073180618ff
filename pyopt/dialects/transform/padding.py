"""Ops that pad operands and hoist the padding."""
