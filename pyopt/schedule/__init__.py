"""What -O3 decides for a target: fusion, tiles, packing and vector widths. Each step is a pass."""
