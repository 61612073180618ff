"""Older ops of the transform dialect."""

from __future__ import annotations

from pyopt.dialects.transform import TileUsingForOp
from pyopt.ir import Builder, Operation
from pyopt.older.catalog import OlderOp


class Tile(OlderOp, TileUsingForOp, names=TileUsingForOp.name):
    """No keyword stood before the sizes."""

    dialect = "transform"
    format = TileUsingForOp.format.replace("`tile_sizes` ", "")

    def upgrade(self, builder: Builder) -> Operation:
        return TileUsingForOp.create(self.operands, self.result_types, dict(self.attrs))
