"""Writes a network's files for ONNX Runtime.

python -m preact_nav_core.perception.networks.export ROLE NAME FOLDER

It is a process of its own, so that a robot's node never holds torch.
"""

import json
import logging
import signal
import sys
import warnings
from pathlib import Path

from preact_nav_core.devices import torch
from preact_nav_core.errors import PreactError
from preact_nav_core.perception.networks import definitions
from preact_nav_core.perception.networks.definitions import Definition, Graph
from preact_nav_core.perception.networks.eight_bit_resnet import put_resnet_in_eight_bits
from preact_nav_core.perception.networks.eight_bits import put_in_eight_bits
from preact_nav_core.perception.networks.exports import FAILURE, not_exported
from preact_nav_core.perception.networks.rewrites import fold_batch_norms, fuse_attention, resizing_by_matrices
from preact_nav_core.perception.networks.token_table import TOKENS, write_table

_OPSET = 21


class _Whole(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, graph: Graph) -> None:
        super().__init__()
        self.model, self._graph = model, graph

    def forward(self, given: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return self._graph.forward(given)


def export(definition: Definition, folder: Path) -> None:
    fold_batch_norms(definition.model)
    for name, graph in definition.graphs.items():
        if graph.bulk:
            put_in_eight_bits(graph.bulk)
            fuse_attention(graph.bulk)
        with torch.no_grad(), resizing_by_matrices():
            program = torch.onnx.export(
                _Whole(definition.model, graph).eval(),
                (graph.example,),
                input_names=["given"],
                dynamic_shapes=(dict.fromkeys(graph.free_axes, torch.export.Dim.DYNAMIC),),
                opset_version=_OPSET,
                verbose=False,
                optimize=False,  # it takes longer than the rest, and the runtime does the same
            )
        assert program
        if graph.rounds_its_resnet:
            put_resnet_in_eight_bits(program.model_proto, folder / f"{name}.onnx")
        else:
            program.save(folder / f"{name}.onnx", external_data=True)
    if definition.tokenizer:
        write_table(definition.tokenizer, folder / TOKENS)
    (folder / "facts.json").write_text(json.dumps(definition.facts))


def main(role: str, name: str, folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the process that asked has the last word
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)  # the exporter lists all that it does not need
    try:
        export(getattr(definitions, role)(name, torch.float32), folder)
    except Exception as error:  # noqa: BLE001 - the exporter raises whatever the model does
        cause = str(error).strip().partition("\n")[0][:200]
        (folder / FAILURE).write_text(str(error) if isinstance(error, PreactError) else not_exported(name, cause))
        sys.exit(1)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
