"""The one op that `nn.TransformerEncoderLayer` becomes when it needs no gradients."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from pyopt.frontends.pytorch.decompositions.table import aten, decomposes

_OF_KEYS = 1
"""The kind of mask that has a row for each sequence. The others broadcast against the scores as they are."""


@decomposes(aten._transformer_encoder_layer_fwd)
def encoder_layer(x: Tensor, width: int, heads: int, *arguments: Any) -> Tensor:
    into, out, (uses_gelu, norm_first, eps) = arguments[:2], arguments[2:4], arguments[4:7]
    first_norm, second_norm, up, down = (arguments[at : at + 2] for at in range(7, 15, 2))
    mask, mask_kind = (*arguments[15:], None, None)[:2]

    def attend(x: Tensor) -> Tensor:
        queries, keys, values = functional.linear(x, *into).unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
        scores = (queries / math.sqrt(width // heads)) @ keys.mT
        if mask is not None:
            scores = scores.masked_fill((mask[:, None, None] if mask_kind == _OF_KEYS else mask).bool(), -math.inf)
        return functional.linear((torch.softmax(scores, -1) @ values).transpose(1, 2).flatten(2), *out)

    def feed_forward(x: Tensor) -> Tensor:
        return functional.linear((functional.gelu if uses_gelu else functional.relu)(functional.linear(x, *up)), *down)

    for block, norm in (attend, first_norm), (feed_forward, second_norm):
        if norm_first:
            x = x + block(functional.layer_norm(x, [width], *norm, eps))
        else:
            x = functional.layer_norm(x + block(x), [width], *norm, eps)
    return x
