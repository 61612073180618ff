"""The table of passes, and the pipelines that are made of them."""
