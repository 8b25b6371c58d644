"""Turn a sentence-transformers model into ONNX graphs, once. This is the only code that needs PyTorch."""

import logging
import sys
import warnings
from pathlib import Path

import msgspec
import numpy as np
import onnx
import torch
from onnx.helper import make_node
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxscript import ir
from sentence_transformers import SentenceTransformer

from index.embedding.embedder import CPU_GRAPH, DESCRIPTION, GPU_GRAPH, TOKENIZER, Description, has_gpu

_TOKEN_BY_TOKEN = ("Add", "Mul", "Gelu", "LayerNormalization", "Split")
_UNRELATED_REPORTS = (
    "The compiler crashes while inlining a recursive function",
    "Wrong result for a signed division at -O2",
    "Linking fails on Windows with an undefined symbol",
    "The documentation of the build options is out of date",
    "Parsing a deeply nested expression takes minutes",
    "Add support for half-precision matrix multiplication",
    "The error for a missing import points at the wrong line",
    "A test for the thread pool fails now and then",
)


class _TokensToVector(torch.nn.Module):
    def __init__(self, model: SentenceTransformer) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        pooled = self.model({"input_ids": input_ids, "attention_mask": attention_mask})["sentence_embedding"]
        return torch.nn.functional.normalize(pooled)


def export_model(name: str, folder: Path) -> None:
    model = SentenceTransformer(name, device="cpu", model_kwargs={"attn_implementation": "eager"}).float()
    module = _TokensToVector(model).eval()
    example = (torch.ones(2, 16, dtype=torch.long), torch.ones(2, 16, dtype=torch.long))
    any_shape = dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)
    program = torch.onnx.export(module, example, dynamo=True, dynamic_shapes=(any_shape, any_shape), verbose=False)
    assert program is not None
    _pool_early(program.model.graph)
    graph = program.model_proto
    del graph.graph.value_info[:]  # the quantizer infers shapes again, and rejects the exporter's
    if has_gpu():
        onnx.save(graph, folder / GPU_GRAPH)
    _scale_each_token(graph.graph)
    quantize_dynamic(
        graph,
        folder / CPU_GRAPH,
        op_types_to_quantize=["MatMul"],
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,  # full-range weights overflow on processors without VNNI
        use_external_data_format=True,  # weights are then memory-mapped, not read
    )
    model.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER), pretty=False)
    vectors = np.asarray(model.encode(list(_UNRELATED_REPORTS), normalize_embeddings=True))
    cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
    (folder / DESCRIPTION).write_bytes(
        msgspec.json.encode(Description(vectors.mean(axis=0).tolist(), float(cosines.mean())))
    )
    for path in folder.iterdir():
        path.chmod(0o644)  # an image bakes the model in as root and reads it as someone else


def _pool_early(graph: ir.Graph) -> None:
    """Where one token's vector stands for the text, the steps after the last attention need only that token."""
    pooling = next((node for node in reversed(graph) if node.op_type == "GatherElements"), None)
    if pooling is None or (tokens := pooling.inputs[0]) is None or not tokens.shape or tokens.shape.rank() != 3:
        return
    moved = [pooling]
    for node in reversed(graph):
        users = {use.node for output in node.outputs for use in output.uses()}
        by_weights = node.op_type == "MatMul" and any(value and value.is_initializer() for value in node.inputs)
        if users and users <= {*moved} and (node.op_type in _TOKEN_BY_TOKEN or by_weights):
            moved.append(node)
    entries = [
        (node, at, value)
        for node in moved[1:]
        for at, value in enumerate(node.inputs)
        if value and not value.is_initializer() and value.producer() not in moved
    ]
    if entries and all(value.shape == tokens.shape for _, _, value in entries):
        for node, at, value in entries:
            graph.append(picked := ir.node("GatherElements", [value, pooling.inputs[1]], dict(pooling.attributes)))
            node.replace_input_with(at, picked.outputs[0])
        pooling.outputs[0].replace_all_uses_with(tokens)
        graph.remove(pooling, safe=True)
        graph.sort()


def _scale_each_token(graph: onnx.GraphProto) -> None:
    """Bring every token to one range before each feed-forward output layer.

    A few tokens have huge activations there, and int8 uses one scale for the whole text. Without this, cosine to the
    original model is 0.992; with it, 0.999.
    """
    shapes = {weight.name: weight.dims for weight in graph.initializer}
    graph.initializer.append(onnx.numpy_helper.from_array(np.array([-1]), "last_axis"))
    graph.initializer.append(onnx.numpy_helper.from_array(np.array(1e-6, np.float32), "least_scale"))
    nodes = []
    for node in graph.node:
        shape = shapes.get(node.input[1]) if node.op_type == "MatMul" else None
        if not shape or shape[0] <= shape[1]:
            nodes.append(onnx.NodeProto.FromString(node.SerializeToString()))
            continue
        (tokens, weight), (output,) = node.input, node.output
        size, peak, scale, scaled, product = (f"{output}_{step}" for step in ("size", "peak", "scale", "in", "out"))
        nodes += [
            make_node("Abs", [tokens], [size]),
            make_node("ReduceMax", [size, "last_axis"], [peak]),
            make_node("Max", [peak, "least_scale"], [scale]),
            make_node("Div", [tokens, scale], [scaled]),
            make_node("MatMul", [scaled, weight], [product], name=node.name),
            make_node("Mul", [product, scale], [output]),
        ]
    del graph.node[:]
    graph.node.extend(nodes)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    export_model(sys.argv[1], Path(sys.argv[2]))
