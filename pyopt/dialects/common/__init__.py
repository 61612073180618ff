"""The bases that ops of several dialects share."""
