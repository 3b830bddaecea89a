"""PyTorch's half of throughput.py. Reads {model, embeds, items} and prints {seconds, cpu, scores}."""

import json
import os
import sys
import time
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoModelForSequenceClassification, PreTrainedTokenizerFast

_BATCH_SIZES = (1, 8)


class Scorer:
    def __init__(self, name: str, embeds: bool) -> None:
        self._embeds = embeds
        self._model = (AutoModel if embeds else AutoModelForSequenceClassification).from_pretrained(
            name, dtype=torch.float32
        )
        self._tokenizer = PreTrainedTokenizerFast(
            tokenizer_file=hf_hub_download(name, "tokenizer.json"), pad_token="[PAD]"
        )

    def timed(self, items: list[Any], batch_size: int) -> dict[str, Any]:
        self._batch(items[:2])
        began, cpu = time.monotonic(), time.process_time()
        order = sorted(range(len(items)), key=lambda number: len(str(items[number])))
        scores = {}
        for start in range(0, len(items), batch_size):
            batch = order[start : start + batch_size]
            scores |= zip(batch, self._batch([items[number] for number in batch]).tolist(), strict=True)
        spent = {"seconds": time.monotonic() - began, "cpu": time.process_time() - cpu}
        return {**spent, "scores": [scores[number] for number in range(len(items))]}

    @torch.inference_mode()
    def _batch(self, items: list[Any]) -> torch.Tensor:
        tokens = self._tokenizer(
            items if self._embeds else [tuple(pair) for pair in items],
            padding=True,
            truncation=True,
            max_length=256 if self._embeds else 512,
            return_token_type_ids=True,
            return_tensors="pt",
        )
        output = self._model(**tokens)
        if not self._embeds:
            return output.logits
        return torch.nn.functional.normalize((output.last_hidden_state * tokens["attention_mask"][..., None]).sum(1))


if __name__ == "__main__":
    if hasattr(os, "sched_getaffinity"):
        torch.set_num_threads(len(os.sched_getaffinity(0)))  # as many as drp uses
    job = json.load(sys.stdin)
    scorer = Scorer(job["model"], job["embeds"])
    trials = [scorer.timed(job["items"], size) for size in _BATCH_SIZES]
    print(json.dumps({**trials[-1], **{clock: min(trial[clock] for trial in trials) for clock in ("seconds", "cpu")}}))
