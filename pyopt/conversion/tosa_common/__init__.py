"""What the lowerings of tosa share."""
