"""A real embedding model that runs on a CPU."""

from functools import cache

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.memora.replay import Embed

MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256


def load() -> Embed:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)

    @cache
    def vector(text: str) -> list[float]:
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [[tokens]] = model.run(["last_hidden_state"], inputs)
        return list(tokens.mean(axis=0).tolist())

    return lambda texts: [vector(text) for text in texts]
