"""Builds the ONNX graph of a BERT or DeBERTa classifier, or of a BERT embedder, from its published weights.

The graph takes one unpadded text, already looked up in the word table. That table is most of
the model's size and a text needs a few rows of it, so it stays on disk.
"""

from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, helper, numpy_helper

from drp._models.runtime import Array

Arrays = Mapping[str, Array]

_CONTRIB = {"DynamicQuantizeMatMul", "MultiHeadAttention", "SkipLayerNormalization", "Gelu"}
# Seven bits: with eight, the products saturate on x86 processors that lack VNNI.
_LARGEST_WEIGHT = 63


class _Graph:
    """A transformer encoder under construction. Subclasses supply what the families differ in."""

    prefix: str
    projections: tuple[str, str, str]
    narrows_in_int8: bool
    reads_first_token = True  # and no other, so the last layer computes no other

    def __init__(self, config: Mapping[str, Any], weights: Arrays, peaks: Arrays | None, file: BinaryIO) -> None:
        self.config, self.weights, self.peaks, self.file = config, weights, peaks, file
        self.measured: dict[str, str] = {}
        self.width: int = config["hidden_size"]
        self.heads: int = config["num_attention_heads"]
        self.nodes: list[NodeProto] = []
        self.constants = 0
        self.inputs = [helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "n", self.width])]

    def embed(self) -> str:
        raise NotImplementedError

    def attend(self, query: str, key: str, value: str, layer: str, last: bool) -> str:
        raise NotImplementedError

    def pool(self, first_token: str) -> str:
        raise NotImplementedError

    def head(self, hidden: str) -> str:
        return self.linear(self.pool(hidden), "classifier")

    def write(self) -> None:
        """Build every layer, and write the graph after the weights that `constant` has written."""
        hidden, depth = self.embed(), self.config["num_hidden_layers"]
        for number in range(depth):
            last = self.reads_first_token and number == depth - 1
            hidden = self.layer(hidden, f"{self.prefix}.encoder.layer.{number}", last)
        named = {"output": self.head(hidden), **self.measured}
        self.nodes += [helper.make_node("Identity", [x], [name]) for name, x in named.items()]
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in named]
        graph = helper.make_graph(self.nodes, self.prefix, self.inputs, outputs)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        self.file.write(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())

    def layer(self, hidden: str, name: str, last: bool) -> str:
        kept = self.slice(hidden, 0, 1, axis=1) if last else hidden
        query, key, value = (
            self.fast_linear(x, f"{name}.attention.self.{projection}")
            for x, projection in zip((kept, hidden, hidden), self.projections, strict=True)
        )
        context = self.fast_linear(self.attend(query, key, value, name, last), f"{name}.attention.output.dense")
        hidden = self.add_and_norm(context, kept, f"{name}.attention.output.LayerNorm")
        wide = self.op("Gelu", self.fast_linear(hidden, f"{name}.intermediate.dense"))
        project = self.fast_linear if self.narrows_in_int8 else self.linear
        narrow = project(wide, f"{name}.output.dense")
        return self.add_and_norm(narrow, hidden, f"{name}.output.LayerNorm")

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        """Add a node, and return the name of its output. Every `str` here is the name of a tensor."""
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        output = f"{kind}_{len(self.nodes)}"
        domain = "com.microsoft" if kind in _CONTRIB else ""
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def constant(self, value: Array) -> str:
        name = f"constant_{self.constants}"
        self.constants += 1
        # Protobuf merges messages that follow each other, so the weights never have to be in memory together.
        tensor = numpy_helper.from_array(np.ascontiguousarray(value), name)
        self.file.write(ModelProto(graph=GraphProto(initializer=[tensor])).SerializeToString())
        return name

    def integers(self, name: str, shape: list[str | int]) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, TensorProto.INT64, shape))
        return name

    def weight(self, name: str) -> Array:
        return self.weights[name].astype(np.float32)

    def weight_and_bias(self, name: str) -> tuple[Array, Array]:
        return self.weight(f"{name}.weight"), self.weight(f"{name}.bias")

    def slice(self, x: str, start: int, end: int, axis: int) -> str:
        return self.op("Slice", x, *(np.array([n], np.int64) for n in (start, end, axis)))

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.weight_and_bias(name), epsilon=self.config["layer_norm_eps"])

    def add_and_norm(self, x: str, skip: str, name: str) -> str:
        epsilon = self.config["layer_norm_eps"]
        return self.op("SkipLayerNormalization", x, skip, *self.weight_and_bias(name), epsilon=epsilon)

    def linear(self, x: str, name: str) -> str:
        weight, bias = self.weight_and_bias(name)
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def fast_linear(self, x: str, name: str) -> str:
        """Add a projection: in int8 if the peaks of its input are known, else in float and with those as an output."""
        if self.peaks is None:
            self.measured[name] = self.op("ReduceMax", self.op("Abs", x), axes=[0, 1], keepdims=0)
            return self.linear(x, name)
        weight, bias = self.weight_and_bias(name)
        # One scale quantises the whole input, and a few of its channels run a hundred times higher
        # than the rest. Moving part of their size into the weights keeps the rest from rounding away.
        damping = np.sqrt(np.maximum(self.peaks[name] / np.median(self.peaks[name]), 1))
        weight = weight * damping
        scale = np.abs(weight).max(axis=1) / _LARGEST_WEIGHT + np.float32(1e-12)
        rounded = np.round(weight.T / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", self.op("Mul", x, 1 / damping), rounded, scale, "", bias)


class _Bert(_Graph):
    prefix = "bert"
    projections = ("query", "key", "value")
    narrows_in_int8 = True

    def embed(self) -> str:
        total = "words"
        for table, ids in (("position", "position_ids"), ("token_type", "token_type_ids")):
            weight = self.weight(f"bert.embeddings.{table}_embeddings.weight")
            total = self.op("Add", total, self.op("Gather", weight, self.integers(ids, [1, "n"])))
        return self.norm(total, "bert.embeddings.LayerNorm")

    def attend(self, query: str, key: str, value: str, layer: str, last: bool) -> str:
        return self.op("MultiHeadAttention", query, key, value, num_heads=self.heads)

    def pool(self, first_token: str) -> str:
        return self.op("Tanh", self.linear(first_token, "bert.pooler.dense"))


class _BertEmbedder(_Bert):
    reads_first_token = False

    def head(self, hidden: str) -> str:
        return hidden


class _Deberta(_Graph):
    """DeBERTa adds two terms to attention: each token against the other's relative position."""

    prefix = "deberta"
    projections = ("query_proj", "key_proj", "value_proj")
    narrows_in_int8 = False  # in int8 its feed-forward down projection moves logits by whole points

    def embed(self) -> str:
        # A text uses rows first_row to end_row of the position table; `distances` indexes those.
        self.integers("first_row", [1])
        self.integers("end_row", [1])
        distances = self.integers("distances", [1, 1, "n", "n"])
        self.by_query = self.op("Expand", distances, np.array([1, self.heads, 1, 1], np.int64))
        self.by_key = self.op("Transpose", self.by_query, perm=[0, 1, 3, 2])
        return self.norm("words", "deberta.embeddings.LayerNorm")

    def attend(self, query: str, key: str, value: str, layer: str, last: bool) -> str:
        scale = float(3 * self.width / self.heads) ** -0.5
        by_query = self.slice(self.by_query, 0, 1, axis=2) if last else self.by_query
        by_key = self.slice(self.by_key, 0, 1, axis=3) if last else self.by_key
        forward = self.against_positions(query, f"{layer}.attention.self.key_proj", by_query, scale)
        backward = self.against_positions(key, f"{layer}.attention.self.query_proj", by_key, scale)
        bias = self.op("Add", forward, self.op("Transpose", backward, perm=[0, 1, 3, 2]))
        return self.op("MultiHeadAttention", query, key, value, "", "", bias, num_heads=self.heads, scale=scale)

    def against_positions(self, tokens: str, projection: str, distances: str, scale: float) -> str:
        weight, bias = self.weight_and_bias(projection)
        table = (self.positions() @ weight.T + bias) * np.float32(scale)
        table = table.reshape(len(table), self.heads, -1).transpose(1, 2, 0)[None]
        rows = self.op("Slice", table, "first_row", "end_row", np.array([3], np.int64))
        split = self.op("Reshape", tokens, np.array([0, 0, self.heads, -1], np.int64))
        scores = self.op("MatMul", self.op("Transpose", split, perm=[0, 2, 1, 3]), rows)
        return self.op("GatherElements", scores, distances, axis=3)

    def positions(self) -> Array:
        table = self.weight("deberta.encoder.rel_embeddings.weight")
        gain, bias = self.weight_and_bias("deberta.encoder.LayerNorm")
        spread = np.sqrt(table.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        return np.asarray((table - table.mean(axis=1, keepdims=True)) / spread * gain + bias)

    def pool(self, first_token: str) -> str:
        return self.op("Gelu", self.linear(first_token, "pooler.dense"))


def write_graph(config: Mapping[str, Any], weights: Arrays, peaks: Arrays | None, file: BinaryIO) -> None:
    """Write the graph, whose first output is the logits.

    Without `peaks` it is float, and also puts out the peak of each projection's input by channel.
    Given those, it is int8. Raises ValueError for an architecture that is not built here.
    """
    family = config.get("model_type")
    is_v3 = config.get("share_att_key") and not config.get("conv_kernel_size")
    if config.get("hidden_act") == "gelu" and (family == "bert" or (family == "deberta-v2" and is_v3)):
        graph = _Bert if family == "bert" else _Deberta
        return graph(config, weights, peaks, file).write()
    raise ValueError(f"it is a {family} model, and only BERT and DeBERTa-v3 classifiers can be converted")


def write_embedder_graph(config: Mapping[str, Any], weights: Arrays, peaks: Arrays | None, file: BinaryIO) -> None:
    """Write a graph as `write_graph` does, whose first output is a vector for each token."""
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ValueError(f"it is a {config.get('model_type')} model, and only BERT embedders can be converted")
    named = {f"bert.{name.removeprefix('bert.')}": tensor for name, tensor in weights.items()}
    _BertEmbedder(config, named, peaks, file).write()
