"""Records what `transformers` computes on a padded batch, for `polyaspect check-encoder`.

Usage: python tests/scripts/encoder_reference.py ENCODER > reference.json
"""

import json
import sys

import torch
from transformers import AutoModel, AutoTokenizer

# Each is in polyaspect's normal form already, so both sides read the same characters.
TEXTS: list[tuple[str, str | None]] = [
    ("The soup was cold, but the staff were kind.", None),
    ("Sí.", None),
    ("L'accueil était très chaleureux!", None),
    ("Пицца была вкусной.", None),
    ("服务员很热情", None),
    ("الطعام لذيذ", None),
    ("The wine was sour.", "drink quality"),
]


def reference(encoder: str) -> list[dict[str, object]]:
    """The pieces of each text between its first and last special one, and their states."""
    tokenizer = AutoTokenizer.from_pretrained(encoder).backend_tokenizer
    tokenizer.no_truncation()
    tokenizer.enable_padding(pad_id=tokenizer.token_to_id("<pad>") or 0)
    encodings = tokenizer.encode_batch([text if second is None else (text, second) for text, second in TEXTS])
    with torch.no_grad():
        states = AutoModel.from_pretrained(encoder, dtype=torch.float32).eval()(
            input_ids=torch.tensor([encoding.ids for encoding in encodings]),
            token_type_ids=torch.tensor([encoding.type_ids for encoding in encodings]),
            attention_mask=torch.tensor([encoding.attention_mask for encoding in encodings]),
        )["last_hidden_state"]

    records: list[dict[str, object]] = []
    for (text, second), encoding, of_text in zip(TEXTS, encodings, states, strict=True):
        body = slice(1, sum(encoding.attention_mask) - 1)
        values = [round(value, 6) for value in of_text[body].flatten().tolist()]
        records.append({"text": text, "second": second, "ids": encoding.ids[body], "states": values})
    return records


def to_json(records: list[dict[str, object]]) -> str:
    """One record a line."""
    return "[\n" + ",\n".join(json.dumps(record, ensure_ascii=False) for record in records) + "\n]\n"


if __name__ == "__main__":
    sys.stdout.write(to_json(reference(sys.argv[1])))
