"""From a trained network to a compact ONNX file that carries its card."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from models.network import ARRAYS_KEY, CARD_KEY, Card, pack_arrays, sealed
from models.training.loop import Task
from models.whole_file import whole_or_nothing


def export(task: Task, card: Card, path: Path) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            task.cpu().eval(),
            (torch.ones(2, task.input_size),),
            input_names=["input"],
            output_names=task.outputs,
            dynamic_shapes=({0: torch.export.Dim("frames")},),
            opset_version=21,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    _shrink(model.graph, task.weight_bits)
    onnx.helper.set_model_props(model, {CARD_KEY: card.model_dump_json(), ARRAYS_KEY: pack_arrays(task.arrays)})
    with whole_or_nothing(path) as scratch:
        scratch.write_bytes(sealed(model.SerializeToString()))


def _shrink(graph: onnx.GraphProto, bits: int) -> None:
    """Store large weights in 16 or 8 bits; the runtime widens them once, as it loads."""
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")  # the exporter's stack traces
    for stored in list(graph.initializer):
        name, weights = stored.name, numpy_helper.to_array(stored)
        if weights.dtype != np.float32 or weights.size < 8192:
            continue
        graph.initializer.remove(stored)
        peak = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True) + np.float32(1e-12)
        scale = peak / np.float32(127)
        small = np.rint(weights / scale).astype(np.int8) if bits == 8 else (weights / scale).astype(np.float16)
        graph.initializer.append(numpy_helper.from_array(small, f"{name}.small"))
        graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
        graph.node.insert(0, helper.make_node("Mul", [f"{name}.wide", f"{name}.scale"], [name]))
        graph.node.insert(0, helper.make_node("Cast", [f"{name}.small"], [f"{name}.wide"], to=onnx.TensorProto.FLOAT))
