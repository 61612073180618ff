"""Facts about a program that several passes need. An analysis changes no IR."""
