"""From a traced graph to a pyopt module, through torch-mlir. No tensor's data goes that way, so none becomes text."""

import re
import signal
import subprocess
from pathlib import Path
from typing import Any

from torch import Tensor
from torch.fx import GraphModule
from torch_mlir import _mlir_libs, ir
from torch_mlir.dialects import torch as torch_dialect
from torch_mlir.extras.fx_importer import FxImporter

from pyopt import api
from pyopt.dialects.builtin import ModuleOp
from pyopt.frontends.pytorch.refusal import Unsupported
from pyopt.frontends.pytorch.reshapes import lower_reshapes
from pyopt.frontends.pytorch.scalar_ops import lower_scalar_ops
from pyopt.frontends.pytorch.signature import assert_flags, bind_constants, main_of
from pyopt.frontends.pytorch.sizes import add_argument
from pyopt.frontends.pytorch.tracing import Traced

_TOOL = Path(_mlir_libs.__file__).with_name("torch-mlir-opt")
_PIPELINE = "torchdynamo-export-to-torch-backend-pipeline,torch-backend-to-linalg-on-tensors-backend-pipeline"


def lower(traced: Traced) -> ModuleOp:
    """Its `@main` takes the traced inputs and formulas, and asserts the flags."""
    constants = _lift_constants(traced.module)
    theirs, function = _imported(traced.module)
    lower_reshapes(traced.module.graph, function)
    lower_scalar_ops(traced.module.graph, function)
    text = theirs.operation.get_asm(print_generic_op_form=True, assume_verified=True)
    module = api.parse(_to_linalg(text), filename="<torch-mlir>", older_syntax="quiet")
    bind_constants(main_of(module), dict(enumerate(constants, len(traced.inputs) + len(traced.formulas))))
    assert_flags(main_of(module), traced.messages)
    return module


def _lift_constants(module: GraphModule) -> list[Tensor]:
    """Makes the graph's own tensors its last arguments."""
    nodes = module.graph.find_nodes(op="get_attr")
    constants = [getattr(module, node.target) for node in nodes]
    for node in nodes:
        add_argument(module.graph, node)
    return constants


def _imported(module: GraphModule) -> tuple[Any, Any]:
    """The graph in the torch dialect: a module of torch-mlir's, and its function."""
    context = ir.Context()
    torch_dialect.register_dialect(context)
    importer = FxImporter(context=context)
    function = importer.import_stateless_graph(module.graph)
    # PyTorch has decided each broadcast, so a size that is unknown here is not one that stretches.
    function.attributes["torch.assume_strict_symbolic_shapes"] = ir.UnitAttr.get(context)
    return importer.module, function


def _to_linalg(text: str) -> str:
    """In a process of its own, because torch-mlir aborts on some graphs."""
    command = [str(_TOOL), f"--pass-pipeline=builtin.module({_PIPELINE})", "--mlir-disable-threading"]
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode == 0:
        return done.stdout
    if error := re.search(r"error: (.*)", done.stderr):
        raise Unsupported(f"torch-mlir says: {error[1].partition(' that was explicitly')[0]}")
    ending = signal.strsignal(-done.returncode) if done.returncode < 0 else f"status {done.returncode}"
    raise Unsupported(f"torch-mlir crashed ({ending})")
