"""Times torch.compile(backend="pyopt") beside eager PyTorch, on one thread, and prints a Markdown table.

The two are timed in turn, in CPU time, and a speed is the median of the ratios. Every result is checked first.
It needs the `torch` extra and `pip install transformers`, and fetches distilgpt2 from Hugging Face.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
import transformers

_ROUNDS = 7


def _seconds(call: Callable[[], Any]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def row(name: str, model: torch.nn.Module, use: Callable[[], torch.Tensor]) -> None:
    def through(forward: Callable[..., Any]) -> Callable[[], torch.Tensor]:
        def call() -> torch.Tensor:
            model.forward = forward
            return use()

        return call

    forward, cells = model.forward, []
    eager = through(forward)
    expected = eager()
    for freeze in (False, True):
        torch.compiler.reset()
        compiled = through(torch.compile(forward, backend="pyopt", options={"fallback": False, "freeze": freeze}))
        slack = 1e-4 * float(expected.abs().max()) if expected.is_floating_point() else 0
        torch.testing.assert_close(compiled(), expected, rtol=0, atol=slack)
        cells.append(f"{statistics.median(_seconds(eager) / _seconds(compiled) for _ in range(_ROUNDS)):.1f}")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    torch.manual_seed(0)
    transformers.logging.disable_progress_bar()
    print("| Case | Speed, eager = 1 | With `freeze` |\n|---|--:|--:|")

    gpt = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    words = torch.randint(1000, (1, 64))
    settings = {"attention_mask": torch.ones_like(words[:, :8]), "do_sample": False, "pad_token_id": 0}
    settings |= {"min_new_tokens": 32, "max_new_tokens": 32}
    row("distilgpt2, generating 32 tokens", gpt, lambda: gpt.generate(words[:, :8], **settings))
    row("distilgpt2, one call on 64 tokens", gpt, lambda: gpt(words).logits)

    resnet, image = transformers.ResNetForImageClassification(transformers.ResNetConfig()), torch.randn(1, 3, 224, 224)
    torch.optim.swa_utils.update_bn([torch.randn(2, 3, 224, 224)], resnet)  # Or its values fade to nothing.
    row("ResNet-50 with random weights, one image of 224 x 224", resnet.eval(), lambda: resnet(image).logits)


if __name__ == "__main__":
    main()
