"""Run all-MiniLM-L6-v2 with ONNX Runtime, quantised to 8 bits by its own tool.

Usage: peer_int8.py EXCERPTS.json THREADS. Prints, as JSON, the seconds and the processor seconds that tokenizing and
the forward pass took, at the best of a few batch sizes.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 64
BATCHES = (1, 8)


def open_session(threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    with tempfile.TemporaryDirectory() as folder:
        fused, quantised = Path(folder, "fused.onnx"), Path(folder, "int8.onnx")
        model = optimize_model(hf_hub_download(MODEL, "onnx/model.onnx"), "bert", num_heads=12, hidden_size=384, opt_level=0)
        model.save_model_to_file(str(fused))
        quantize_dynamic(fused, quantised, weight_type=QuantType.QInt8, extra_options={"DefaultTensorType": 1})
        return onnxruntime.InferenceSession(str(quantised), options)


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        texts: list[str] = json.load(file)
    session = open_session(int(sys.argv[2]))
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.enable_padding()
    texts.sort(key=len)

    def run(batch: int) -> tuple[float, float]:
        start, used = time.perf_counter(), time.process_time()
        for first in range(0, len(texts), batch):
            tokens = tokenizer.encode_batch(texts[first : first + batch])
            ids = np.array([t.ids for t in tokens], dtype=np.int64)
            mask = np.array([t.attention_mask for t in tokens], dtype=np.int64)
            session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})
        return time.perf_counter() - start, time.process_time() - used

    seconds, processor = zip(*map(run, BATCHES))
    json.dump({"seconds": min(seconds), "processor": min(processor)}, sys.stdout)


main()
