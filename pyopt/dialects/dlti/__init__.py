"""The dlti dialect: attributes that describe a data layout and a target. It has no ops."""

from pyopt.dialects.dlti.attributes import (
    DataLayoutEntryAttr,
    DataLayoutSpecAttr,
    FunctionPointerAlignmentAttr,
    MapAttr,
    TargetDeviceSpecAttr,
    TargetSystemSpecAttr,
)

__all__ = [
    "DataLayoutEntryAttr",
    "DataLayoutSpecAttr",
    "FunctionPointerAlignmentAttr",
    "MapAttr",
    "TargetDeviceSpecAttr",
    "TargetSystemSpecAttr",
]
