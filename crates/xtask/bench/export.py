"""Writes the multilingual MiniLM as ONNX Runtime runs it fastest: fused, and in int8.

Usage: python crates/xtask/bench/export.py FOLDER

The graph is built from ONNX Runtime's fused operators directly, so that no pattern of its optimiser can
miss. Each variant is checked against `transformers`, and the benchmark takes the fastest. Each is
written with as many layers as we have, and whole.
"""

import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import InferenceSession
from onnxruntime.quantization import quantize_dynamic
from tokenizers import Tokenizer
from transformers import AutoModel, BertModel

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FUSED = "com.microsoft"


def graph(model: BertModel, attention: str, gelu: str) -> onnx.ModelProto:
    """The encoder in f32. Its inputs are the pieces' ids and the mask of the padding."""
    nodes: list[onnx.NodeProto] = []
    constants: list[onnx.TensorProto] = []
    heads, epsilon = model.config.num_attention_heads, model.config.layer_norm_eps

    def add(operator: str, *inputs: str | torch.Tensor, domain: str = FUSED, **attributes: float) -> str:
        names = []
        for operand in inputs:
            if not isinstance(operand, str):
                constants.append(numpy_helper.from_array(operand.detach().numpy(), f"constant{len(constants)}"))
            names.append(operand if isinstance(operand, str) else constants[-1].name)
        nodes.append(helper.make_node(operator, names, [f"value{len(nodes)}"], domain=domain, **attributes))
        return f"value{len(nodes) - 1}"

    def times(states: str, layer: torch.nn.Linear) -> str:
        return add("MatMul", states, layer.weight.T, domain="")

    def add_and_normalise(states: str, skipped: str, part: torch.nn.Module) -> str:
        norm, bias = part.LayerNorm, part.dense.bias
        sums = times(states, part.dense)
        return add("SkipLayerNormalization", sums, skipped, norm.weight, norm.bias, bias, epsilon=epsilon)

    embeddings = model.embeddings
    positions = embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
    tables = embeddings.word_embeddings.weight, positions
    norm = embeddings.LayerNorm.weight, embeddings.LayerNorm.bias
    states = add("EmbedLayerNormalization", "ids", "", *tables, "", *norm, "mask", epsilon=epsilon)
    nodes[-1].output.append("lengths")
    for layer in model.encoder.layer:
        projections = [layer.attention.self.query, layer.attention.self.key, layer.attention.self.value]
        bias = torch.cat([projection.bias for projection in projections])
        if attention == "Attention":
            weight = torch.cat([projection.weight for projection in projections]).T
            mixed = add(attention, states, weight, bias, "lengths", num_heads=heads)
        else:
            mixed = add(attention, *[times(states, layer) for layer in projections], bias, "lengths", num_heads=heads)
        states = add_and_normalise(mixed, states, layer.attention.output)
        fed = add(gelu, times(states, layer.intermediate.dense), layer.intermediate.dense.bias)
        states = add_and_normalise(fed, states, layer.output)

    inputs = [helper.make_tensor_value_info(name, TensorProto.INT32, ["texts", "pieces"]) for name in ["ids", "mask"]]
    outputs = [helper.make_tensor_value_info(states, TensorProto.FLOAT, ["texts", "pieces", "width"])]
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    whole = helper.make_graph(nodes, "encoder", inputs, outputs, constants)
    return helper.make_model(whole, opset_imports=versions, ir_version=9)


def check(path: Path, model: BertModel) -> None:
    """Fails unless the file computes the encoder, but for rounding."""
    ids = torch.tensor([[0, 581, 15381, 509, 91, 2], [0, 87, 5161, 2, 1, 1]], dtype=torch.int32)
    mask = ids != 1
    [found] = InferenceSession(path).run(None, {"ids": ids.numpy(), "mask": mask.int().numpy()})
    expected = model(input_ids=ids, attention_mask=mask).last_hidden_state
    if torch.cosine_similarity(torch.tensor(found)[mask], expected[mask]).min() < 0.95:
        raise ValueError(f"{path} is not the encoder")


def export(folder: Path) -> None:
    """The table of embeddings is cut to the size of ours, so that both sides load as much."""
    model = AutoModel.from_pretrained(ENCODER).eval()
    model.resize_token_embeddings(Tokenizer.from_file(str(folder / "tokenizer.json")).get_vocab_size())
    for suffix, layers in [
        (".onnx.whole", model.config.num_hidden_layers),
        (".onnx", int((folder / "layers.txt").read_text())),
    ]:
        model.encoder.layer = model.encoder.layer[:layers]
        for attention, gelu in product(["Attention", "MultiHeadAttention"], ["BiasGelu", "FastGelu"]):
            with TemporaryDirectory() as scratch:
                plain, small = Path(scratch) / "f32.onnx", Path(scratch) / "int8.onnx"
                onnx.save(graph(model, attention, gelu), plain)
                quantize_dynamic(plain, small, extra_options={"DefaultTensorType": TensorProto.FLOAT})
                check(small, model)
                (folder / f"{attention}-{gelu}{suffix}").write_bytes(small.read_bytes())


if __name__ == "__main__":
    export(Path(sys.argv[1]))
