"""A BERT-like model's published weights as an ONNX graph of 8-bit numbers, so that it runs without torch."""

from pathlib import Path
from typing import Any

import numpy
import safetensors
from onnx import TensorProto, helper, numpy_helper

ATTENTION_HEADS = 12
# Weights use seven of their eight bits: processors without VNNI overflow when they multiply whole bytes.
LARGEST_WEIGHT = 63
LARGEST_BYTE = 127
ROWS_AT_ONCE = 8_192
RUNTIME_OPERATORS = "com.microsoft"
# The versions of ONNX's operators and file format that the graph is written in.
OPERATOR_SET, FILE_FORMAT = 17, 8
INPUTS = ("input_ids", "token_type_ids", "position_ids")


def as_bytes(matrix: Any, largest: int) -> tuple[Any, Any]:
    """Round each row to whole numbers up to `largest`, and give the scales that bring the rows back.

    >>> rows, scales = as_bytes(numpy.array([[0.5, -1.0], [0.0, 0.0]]), 100)
    >>> rows.tolist(), round(float(scales[0]), 2)
    ([[50, -100], [0, 0]], 0.01)
    """
    scales = numpy.maximum(abs(matrix).max(axis=1), 1e-9) / largest
    return (matrix / scales[:, None]).round().astype("int8"), scales.astype("float32")


class Graph:
    """The nodes and weights of one model, written layer by layer. Each method gives the name of its result.

    A model with a classifier ends in one score, one that answers questions in a start and an end score for each
    token, and any other in a vector for each token.

    >>> Graph(tiny_weights(), 1e-12).build().graph.node[-1].op_type
    'SkipLayerNormalization'
    """

    def __init__(self, weights: Path, epsilon: float) -> None:
        """Open a safetensors file; `epsilon` is the one that the model's layers were normalised with."""
        self._file = safetensors.safe_open(weights, "np")
        # Published names start with the architecture's, such as "bert." or "roberta.", or with nothing.
        self._names = {name.removeprefix("bert.").removeprefix("roberta."): name for name in self._file.keys()}
        self._epsilon = epsilon
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def build(self) -> Any:
        """Give the whole ONNX model."""
        hidden, layer = self._embeddings(), 0
        while f"encoder.layer.{layer}.output.dense.weight" in self._names:
            hidden = self._layer(hidden, f"encoder.layer.{layer}")
            layer += 1
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in INPUTS]
        output = helper.make_tensor_value_info(self._head(hidden), TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "model", inputs, [output], self._constants)
        versions = [helper.make_opsetid("", OPERATOR_SET), helper.make_opsetid(RUNTIME_OPERATORS, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=FILE_FORMAT)

    def _embeddings(self) -> str:
        """Add up each token's word, type and position."""
        table = self._file.get_slice(self._names["embeddings.word_embeddings.weight"])
        count = table.get_shape()[0]
        # In parts, since a multilingual table alone is nearly 400 MB.
        parts = [
            as_bytes(table[start : min(start + ROWS_AT_ONCE, count)], LARGEST_BYTE)
            for start in range(0, count, ROWS_AT_ONCE)
        ]
        rows, scales = (numpy.concatenate(each) for each in zip(*parts))
        rounded = self._node("Cast", self._node("Gather", self._constant(rows), "input_ids"), to=TensorProto.FLOAT)
        words = self._node("Mul", rounded, self._node("Gather", self._constant(scales[:, None]), "input_ids"))
        types = self._node("Gather", self._weight("embeddings.token_type_embeddings.weight"), "token_type_ids")
        places = self._node("Gather", self._weight("embeddings.position_embeddings.weight"), "position_ids")
        return self._normalised(self._node("Add", words, types), places, "embeddings.LayerNorm")

    def _layer(self, hidden: str, name: str) -> str:
        """Add one layer: attention, then the feed-forward step."""
        parts = [self._dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._node("MultiHeadAttention", *parts, domain=RUNTIME_OPERATORS, num_heads=ATTENTION_HEADS)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._normalised(attended, hidden, f"{name}.attention.output.LayerNorm")
        wide = self._node("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=RUNTIME_OPERATORS)
        return self._normalised(self._dense(wide, f"{name}.output.dense"), hidden, f"{name}.output.LayerNorm")

    def _head(self, hidden: str) -> str:
        """Add what the model was trained to give."""
        if "classifier.weight" in self._names:
            first = self._node("Gather", hidden, self._constant(numpy.array(0)), axis=1)
            return self._exact(self._node("Tanh", self._exact(first, "pooler.dense")), "classifier")
        if "qa_outputs.weight" in self._names:
            return self._exact(hidden, "qa_outputs")
        return hidden

    def _dense(self, given: str, name: str) -> str:
        """Multiply by a matrix that is kept as bytes."""
        rows, scales = as_bytes(self._tensor(f"{name}.weight"), LARGEST_WEIGHT)
        matrix, no_offsets = self._constant(rows.T), ""
        inputs = (given, matrix, self._constant(scales), no_offsets, self._weight(f"{name}.bias"))
        return self._node("DynamicQuantizeMatMul", *inputs, domain=RUNTIME_OPERATORS)

    def _exact(self, given: str, name: str) -> str:
        """Multiply by a matrix that is kept as it was published."""
        product = self._node("MatMul", given, self._constant(self._tensor(f"{name}.weight").T))
        return self._node("Add", product, self._weight(f"{name}.bias"))

    def _normalised(self, given: str, skipped: str, name: str) -> str:
        """Add two results, and normalise their sum."""
        inputs = (given, skipped, self._weight(f"{name}.weight"), self._weight(f"{name}.bias"))
        return self._node("SkipLayerNormalization", *inputs, domain=RUNTIME_OPERATORS, epsilon=self._epsilon)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """Add one operation."""
        output = f"result{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _constant(self, array: Any) -> str:
        """Add an array."""
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def _weight(self, name: str) -> str:
        """Add a published array as it is."""
        return self._constant(self._tensor(name))

    def _tensor(self, name: str) -> Any:
        """Read a published array."""
        return self._file.get_tensor(self._names[name])
