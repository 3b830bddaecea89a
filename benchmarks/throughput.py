"""The local models against the same models under PyTorch: throughput, and how well the scores agree.

python benchmarks/throughput.py TORCH_PYTHON RESEARCH_SET CLAIMS.jsonl

TORCH_PYTHON is an interpreter with torch and transformers, which need another version of
tokenizers than drp does. RESEARCH_SET is a folder as corpus.py describes; claims are {claim, source}.
PyTorch runs in float32, singly and in batches of like length, and its quicker way counts.
"""

import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from corpus import rows

from drp._models import Array, Models
from drp._settings import Settings

_TORCH_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"  # which the default is an export of
_PASSAGES, _QUESTIONS, _CLAIMS = 48, 32, 16
_PASSAGE_WORDS, _WINDOW_WORDS = 110, 130  # as the index cuts them, and as the checker does


def opening(text: str, words: int) -> str:
    return " ".join(text.split()[:words])


def samples(research_set: Path, claims: Path) -> dict[str, list[Any]]:
    """For reranking, each question with a sentence of its own evidence and one of another's."""
    sample = random.Random(0).sample
    questions = sample([row for row in rows(research_set / "questions.jsonl") if row["evidence"]], _QUESTIONS)
    quotes = [row["evidence"][0]["quote"] for row in questions]
    documents = sample(rows(research_set / "corpus.jsonl"), _PASSAGES)
    return {
        "embedder": [opening(row["text"], _PASSAGE_WORDS) for row in documents],
        "reranker": [(row["question"], quotes[n - other]) for n, row in enumerate(questions) for other in (0, 1)],
        "checker": [(opening(row["source"], _WINDOW_WORDS), row["claim"]) for row in sample(rows(claims), _CLAIMS)],
    }


def timed(score: Callable[[Sequence[Any]], Array], items: list[Any]) -> dict[str, Any]:
    score(items[:2])
    began, cpu = time.monotonic(), time.process_time()
    scores = score(items)
    return {"seconds": time.monotonic() - began, "cpu": time.process_time() - cpu, "scores": scores}


def agreement(role: str, ours: Array, theirs: Array) -> str:
    if role == "embedder":
        cosines = (ours * theirs).sum(axis=1)
        return f"cosine: mean {cosines.mean():.4f}, least {cosines.min():.4f}"
    gaps = np.abs(ours - theirs)
    drift = f"logits differ by {gaps.mean():.3f}, at most {gaps.max():.3f}"
    if role == "reranker":
        ranks = [scores.ravel().argsort().argsort() for scores in (ours, theirs)]
        return f"rank correlation {np.corrcoef(*ranks)[0, 1]:.4f}; {drift}"
    return f"same label for {(ours.argmax(axis=1) == theirs.argmax(axis=1)).sum()} of {len(ours)}; {drift}"


def under_pytorch(python: str, role: str, model: str, items: list[Any]) -> dict[str, Any]:
    job = json.dumps({"model": model, "embeds": role == "embedder", "items": items})
    script = Path(__file__).with_name("under_pytorch.py")
    return json.loads(subprocess.run([python, script], input=job, stdout=subprocess.PIPE, text=True, check=True).stdout)


def main(python: str, research_set: str, claims: str) -> None:
    models = Models(Settings(), lambda *_: None)
    names = {**models.names, "embedder": _TORCH_EMBEDDER}
    print("| Model | Texts | drp, a CPU second | PyTorch | Ratio | By the clock | Agreement |\n" + "| --- " * 7 + "|")
    for role, items in samples(Path(research_set), Path(claims)).items():
        model = getattr(models, role) or sys.exit(models.missing[role])
        theirs = under_pytorch(python, role, names[role], items)
        ours = timed(model.embed if role == "embedder" else model.logits, items)
        rates = f"{len(items) / ours['cpu']:.2f} | {len(items) / theirs['cpu']:.2f}"
        ratios = f"{theirs['cpu'] / ours['cpu']:.2f} | {theirs['seconds'] / ours['seconds']:.2f}"
        agreed = agreement(role, ours["scores"], np.array(theirs["scores"]))
        print(f"| {role} | {len(items)} | {rates} | {ratios} | {agreed} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
