"""PyTorch's side of `cargo xtask bench`: the steps of `train` in ours.rs, on one thread. It prints their seconds.

Usage: python crates/xtask/bench/pytorch.py f32|bf16 WORKLOAD cpu|cuda
"""

import json
import math
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModel

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
POOL_BATCHES = 8
BATCH_SIZE = 32


def train(precision: str, workload: Path, device: str) -> float:
    """With fused attention and a fused AdamW. The embeddings are frozen, as ours are."""
    if (precision, device) == ("bf16", "cpu") and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return math.nan  # Emulated bf16 is no peer.
    torch.set_num_threads(1)
    sentences = [sentence for item in json.loads(workload.read_bytes()) for sentence in item["sentences"]]
    pairs = [[0, *ids, 2] for sentence in sentences for _, ids in sentence["pairs"]]
    pairs = sorted(pairs[: POOL_BATCHES * BATCH_SIZE], key=len)
    batches = [pairs[start : start + BATCH_SIZE] for start in range(0, len(pairs), BATCH_SIZE)]

    model = AutoModel.from_pretrained(ENCODER, attn_implementation="sdpa", add_pooling_layer=False).train()
    model.encoder.layer = model.encoder.layer[: int((workload.parent / "layers.txt").read_text())]
    model.to(device).embeddings.requires_grad_(False)
    head = torch.nn.Linear(model.config.hidden_size, 3, device=device)
    weights = [*model.encoder.parameters(), *head.parameters()]
    optimiser = torch.optim.AdamW(weights, lr=1e-5, fused=True)

    def step(batch: list[list[int]]) -> None:
        # A pool's last batch has very unequal lengths, so on a CPU it goes in parts that need less padding.
        is_whole = device == "cuda" or len(batch[-1]) < 1.3 * len(batch[0])
        parts = [batch] if is_whole else [batch[:16], batch[16:26], batch[26:]]
        for part in filter(None, parts):
            ids = torch.tensor([text + [1] * (len(part[-1]) - len(text)) for text in part], device=device)
            mask = ids != 1
            with torch.autocast(device, torch.bfloat16, enabled=precision == "bf16"):
                states = model(input_ids=ids, attention_mask=mask).last_hidden_state
                logits = head((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))
            gold = torch.arange(len(part), device=device) % 3
            loss = torch.nn.functional.cross_entropy(logits, gold, reduction="sum")
            (loss / len(batch)).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        torch.get_device_module(device).synchronize()

    for batch in batches if device == "cuda" else batches[:1]:
        step(batch)
    start = time.perf_counter()
    for batch in batches:
        step(batch)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(train(sys.argv[1], Path(sys.argv[2]), sys.argv[3]))
