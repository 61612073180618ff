"""Interfaces: questions that ops of several dialects answer, so that a pass need not know them by name."""
