"""Fusion of affine loop nests. `greedy` picks two nests, and the other modules take a step each.

A *slice* of the source nest, the trips that one trip of a loop of the destination needs, is copied into that loop.
MLIR's rules and cost model choose the slice. Whether the result computes the same is then proved apart from them.
"""
