"""Writes the tests' tiny BERT and XLM-R checkpoints, with random weights, and their golden values.

Usage: python tests/scripts/tiny_encoders.py
"""

import re
from collections import Counter
from pathlib import Path

import torch
from encoder_reference import TEXTS, reference, to_json
from transformers import (
    AutoConfig,
    AutoModelForMaskedLM,
    BertTokenizer,
    PreTrainedTokenizerBase,
    XLMRobertaTokenizer,
)

ROOT = Path(__file__).parents[2]
WORDS = 250


def characters_and_words() -> tuple[list[str], list[str]]:
    """Every character of the quick corpus and the reference texts, and the commonest words."""
    english = re.findall(r"<text>(.*?)</text>", (ROOT / "recipes/quick/en.xml").read_text("utf-8"))
    spanish = (ROOT / "recipes/quick/es.tsv").read_text("utf-8").split()[::2]
    text = " ".join(english + spanish + [first for first, _ in TEXTS])
    words = Counter(re.findall(r"\w\w+", text))
    return sorted(set(text) - {" "}), [word for word, _ in words.most_common(WORDS)]


def write(name: str, model_type: str, tokenizer: PreTrainedTokenizerBase, segments: int) -> None:
    """Saves a checkpoint with a task head, as the hub has them, and its reference."""
    config = AutoConfig.for_model(
        model_type,
        vocab_size=len(tokenizer),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=48,
        type_vocab_size=segments,
    )
    torch.manual_seed(0)
    model = AutoModelForMaskedLM.from_config(config)
    # Fresh biases and norms are all 0 or 1, and would hide a weight that was loaded wrongly.
    for parameter in model.parameters():
        parameter.data += 0.15 * torch.randn_like(parameter)

    folder = ROOT / "tests/fixtures" / name
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "reference.json").write_text(to_json(reference(str(folder))), "utf-8")


def main() -> None:
    """Writes both checkpoints."""
    characters, words = characters_and_words()
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *[f"##{c}" for c in characters], *words]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    write("tiny-bert", "bert", BertTokenizer(vocab=vocabulary, do_lower_case=False), segments=2)

    scored = [(piece, 0.0) for piece in ["<s>", "<pad>", "</s>", "<unk>"]]
    scored += [(piece, -10.0) for piece in ["▁", *characters, *[f"▁{word}" for word in words]]]
    write("tiny-xlmr", "xlm-roberta", XLMRobertaTokenizer(vocab=[*scored, ("<mask>", 0.0)]), segments=1)


if __name__ == "__main__":
    main()
