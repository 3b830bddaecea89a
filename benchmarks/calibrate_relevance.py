"""Fits the weights that say whether a question is answered, in drp/_retrieval/answering.py.

    python benchmarks/calibrate_relevance.py QUESTIONS VAULT [QUESTIONS VAULT ...]
    python benchmarks/calibrate_relevance.py --languages

QUESTIONS is in the `questions` format of `drp eval`. `--languages` takes the notes and questions of languages.py.
Half of the questions are fitted on. For the other half it prints what the fitted weights do, and what those in use do.
With DRP_EMBEDDER, DRP_RERANKER and DRP_MULTILINGUAL_EMBEDDER set to an empty folder, it fits the weights for keywords.
"""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import languages
import numpy as np
from corpus import rows
from fitting import fit_logistic

from drp._models import Models
from drp._records import Query
from drp._retrieval import answering
from drp._settings import load_settings
from drp._sources.vault import Index, Vault


class Case(NamedTuple):
    question: str
    is_answerable: bool
    is_held_out: bool


def from_files(paths: list[Path]) -> Iterator[tuple[Path, list[Case]]]:
    for questions, vault in zip(paths[::2], paths[1::2], strict=True):
        yield vault, [Case(row["question"], bool(row["must"]), n % 2 == 1) for n, row in enumerate(rows(questions))]


def from_languages(scratch: Path) -> Iterator[tuple[Path, list[Case]]]:
    for language in languages.LANGUAGES:
        vault, asked = languages.prepared(language, scratch)
        wordings = [(row[key], row) for row in asked for key in ("question", "in_english")]
        yield vault, [Case(text, bool(row["answer"]), row["part"] == "test") for text, row in wordings]
        on_english = enumerate(languages.asked_of_english_notes())
        yield languages.ENGLISH_VAULT, [Case(row[language], bool(row["answer"]), n % 2 == 1) for n, row in on_english]


def measured(folder: Path, cases: list[Case]) -> Iterator[tuple[str, tuple[float, ...], Case]]:
    """Yield the method and the features by which each question is judged."""
    settings = load_settings()
    models = Models(settings, lambda *_: None)
    with closing(Index(folder.resolve(), settings, models, lambda *_: None)) as index:
        index.update(lambda _: [])
        index.embed_all()
        vault = Vault(index, settings.weights)
        for case in cases:
            with mock.patch.object(answering, "answer_odds", wraps=answering.answer_odds) as judge:
                vault.search(Query(text=case.question, context=case.question))
            if judge.called:
                yield answering.method(judge.call_args.args[0]), answering.features(*judge.call_args.args), case


def tally(weights: Any, features: Any, is_answerable: Any) -> str:
    said_yes = features @ np.array(weights) >= 0
    answered, refused = said_yes[is_answerable], ~said_yes[~is_answerable]
    return f"{tuple(weights)} answers {answered.sum()} of {len(answered)}, refuses {refused.sum()} of {len(refused)}"


def main(sets: Iterator[tuple[Path, list[Case]]]) -> None:
    by_method = defaultdict(list)
    for folder, cases in sets:
        for method, features, case in measured(folder, cases):
            by_method[method].append((features, case.is_answerable, case.is_held_out))
    for method, found in by_method.items():
        features, is_answerable, is_held_out = map(np.array, zip(*found, strict=True))
        if len(set(is_answerable[~is_held_out])) == 2:
            # Without the reranker the features say so little that an unbalanced fit answers nearly everything.
            is_balanced = method != "english"
            fitted = fit_logistic(features[~is_held_out], is_answerable[~is_held_out], ridge=0.01, balanced=is_balanced)
            for name, weights in (("fitted", fitted), ("in use", answering.WEIGHTS[method])):
                print(method, name, tally(weights, features[is_held_out], is_answerable[is_held_out]))


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(from_languages(Path(scratch)) if sys.argv[1] == "--languages" else from_files([*map(Path, sys.argv[1:])]))
