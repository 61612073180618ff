"""The networks and layers that tools/bench_models.py times. Each function gives a PyTorch module and its inputs."""

from collections.abc import Callable
from functools import partial

import torch
import transformers
from torch import Tensor, nn

Case = tuple[nn.Module, tuple[Tensor, ...]]


class Applied(nn.Module):
    """A function of tensors, with the module whose weights it uses."""

    def __init__(self, function: Callable[..., Tensor], module: nn.Module | None = None) -> None:
        super().__init__()
        self.function, self.module = function, module

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.function(*inputs)


def minilm() -> Case:
    model = transformers.AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    words, mask = torch.randint(1000, 20000, (1, 128)), torch.ones(1, 128, dtype=torch.int64)
    mask[:, 120:] = 0
    return Applied(lambda words, mask: model(words, mask).last_hidden_state, model), (words, mask)


def distilgpt2() -> Case:
    model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")

    def logits(words: Tensor) -> Tensor:
        return model(words, attention_mask=torch.ones_like(words), use_cache=False).logits

    return Applied(logits, model), (torch.randint(1000, (1, 64)),)


def _on_an_image(model: nn.Module) -> Case:
    return Applied(lambda image: model(image).logits, model), (torch.randn(1, 3, 224, 224),)


def resnet50() -> Case:
    return _on_an_image(transformers.AutoModelForImageClassification.from_pretrained("microsoft/resnet-50"))


def mobilenetv2() -> Case:
    """With random weights."""
    model = transformers.MobileNetV2ForImageClassification(
        transformers.MobileNetV2Config(tf_padding=False, num_labels=1000)
    )
    # The batch norms must have seen data, or the values fade to nothing.
    torch.optim.swa_utils.update_bn([torch.randn(2, 3, 224, 224)], model)
    return _on_an_image(model)


def vit_tiny() -> Case:
    """With random weights."""
    sizes = {"hidden_size": 192, "intermediate_size": 768, "num_attention_heads": 3, "num_labels": 1000}
    return _on_an_image(transformers.ViTForImageClassification(transformers.ViTConfig(**sizes)))


def _function(function: Callable[..., Tensor], *shapes: tuple[int, ...], dtype: torch.dtype = torch.float32) -> Case:
    return Applied(function), tuple(torch.randn(shape, dtype=dtype) for shape in shapes)


def _convolution(kind: type[nn.Module], channels: int, side: int, *arguments: int, **options: int) -> Case:
    return kind(channels, *arguments, padding=1, **options), (torch.randn(1, channels, side, side),)


def _int8_product() -> Case:
    operands = (torch.randint(-128, 128, shape, dtype=torch.int8) for shape in ((128, 768), (768, 768)))
    return Applied(torch._int_mm), tuple(operands)


MODELS: dict[str, Callable[[], Case]] = {
    each.__name__.replace("_", "-"): each for each in (minilm, distilgpt2, resnet50, mobilenetv2, vit_tiny)
}
LAYERS: dict[str, Callable[[], Case]] = {
    "softmax 12x128x128": partial(_function, partial(torch.softmax, dim=-1), (1, 12, 128, 128)),
    "log-softmax 8x50257": partial(_function, partial(torch.log_softmax, dim=-1), (8, 50257)),
    "argmax 4x50257": partial(_function, partial(torch.argmax, dim=-1), (4, 50257)),
    "attention 12x512x64": partial(_function, nn.functional.scaled_dot_product_attention, *[(1, 12, 512, 64)] * 3),
    "gelu 128x1536": partial(_function, nn.functional.gelu, (1, 128, 1536)),
    "sin+cos 512x128": partial(_function, lambda x: torch.sin(x) + torch.cos(x), (512, 128)),
    "conv3x3 512x7x7": partial(_convolution, nn.Conv2d, 512, 7, 512, 3),
    "conv3x3 64x56x56": partial(_convolution, nn.Conv2d, 64, 56, 64, 3),
    "depthwise3x3 144x56x56": partial(_convolution, nn.Conv2d, 144, 56, 144, 3, groups=144),
    "transposed4x4 128x28x28": partial(_convolution, nn.ConvTranspose2d, 128, 28, 64, 4, stride=2),
    "bf16 128x768x768": partial(_function, torch.mm, (128, 768), (768, 768), dtype=torch.bfloat16),
    "int8 128x768x768": _int8_product,
}
WRITTEN = {
    "int8 128x768x768": """
func.func @main(%x: tensor<128x768xi8>, %w: tensor<768x768xi8>) -> tensor<128x768xi32> {
  %zeros = arith.constant dense<0> : tensor<128x768xi32>
  %y = linalg.matmul ins(%x, %w : tensor<128x768xi8>, tensor<768x768xi8>)
                     outs(%zeros : tensor<128x768xi32>) -> tensor<128x768xi32>
  return %y : tensor<128x768xi32>
}"""
}
"""The text of the cases that torch-mlir cannot export."""
