"""What the passes on affine and scf loops share."""
