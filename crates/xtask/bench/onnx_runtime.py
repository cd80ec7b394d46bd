"""ONNX Runtime's side of `cargo xtask bench`.

Usage: python crates/xtask/bench/onnx_runtime.py tune|encode|analyze WORKLOAD THREADS

`tune` stores the fastest graph and batch size beside the workload, and `encode` prints its seconds.
"""

import json
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

BATCH_PIECES = [128, 256, 512, 1024]


def open_session(graph: Path) -> onnxruntime.InferenceSession:
    """One thread for each batch. That gains more from a second core than sharing each product does."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options)


def batches(texts: list[list[int]], batch_pieces: int) -> Iterator[list[list[int]]]:
    """Texts of about one length."""
    batch: list[list[int]] = []
    for ids in sorted(texts, key=len):
        if batch and (len(batch) + 1) * len(ids) > batch_pieces:
            yield batch
            batch = []
        batch.append(ids)
    yield batch


def encode(session: onnxruntime.InferenceSession, texts: list[list[int]], batch_pieces: int, threads: int) -> float:
    """The seconds that the encoder takes on these pieces."""

    def run(batch: list[list[int]]) -> None:
        ids = np.array([text + [1] * (len(batch[-1]) - len(text)) for text in batch], dtype=np.int32)
        session.run(None, {"ids": ids, "mask": (ids != 1).astype(np.int32)})

    start = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(run, batches(texts, batch_pieces)))
    return time.perf_counter() - start


def main(command: str, workload: Path, threads: int) -> None:
    """Runs one command."""
    items, folder, chosen = json.loads(workload.read_bytes()), workload.parent, workload.with_suffix(".best")
    texts = [[0, *item["ids"], 2] for item in items]
    if command == "tune":
        times = {}
        for path in folder.glob("*.onnx"):
            session = open_session(path)
            for size in BATCH_PIECES:
                sample = sorted(texts, key=len)[len(texts) // 2 :][: len(texts) // 16]
                times[path.name, size] = min(encode(session, sample, size, threads) for _ in range(2))
        chosen.write_text(json.dumps(min(times, key=times.__getitem__)))
        return

    graph, size = json.loads(chosen.read_text())
    session = open_session(folder / (graph if command == "encode" else f"{graph}.whole"))
    if command == "encode":
        encode(session, texts[: len(texts) // 10], size, threads)
        print(encode(session, texts, size, threads))
    else:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        sentences = [sentence for item in items for sentence in item["sentences"]]
        pairs = [(sentence["text"], category) for sentence in sentences for category, _ in sentence["pairs"]]
        for inputs in [[sentence["text"] for sentence in sentences], pairs]:
            encode(session, [encoding.ids for encoding in tokenizer.encode_batch_fast(inputs)], size, threads)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
