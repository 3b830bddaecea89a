"""Questions and notes in German, Spanish, Chinese and Japanese. The labels are model-labelled.

    python benchmarks/languages.py fit     weights and bars for _evidence/likeness.py, from the part "fit"
    python benchmarks/languages.py test    whole runs on the part "test", which asks about other notes

Each language's four notes are put among the English notes of tests/vault.
"""

import json
import os
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from fitting import balanced_accuracy, fit_logistic

import drp
from drp._evidence.likeness import Likeness
from drp._evidence.relevance import RELEVANT, probability
from drp._inference import Models
from drp._reasoners.extractive.foreign import shortlist
from drp._records import Query, Question, Reading, SubQuery
from drp._runs import Store
from drp._settings import Settings
from drp._sources.vault import Index, Vault

HERE = Path(__file__).parent
LANGUAGES = ("de", "es", "zh", "ja")
# For each footing, the wording that is asked and the features that say anything there.
FOOTINGS = {
    "same": ("question", [1, 1, 1]),
    "across": ("in_english", [1, 1, 0]),
    "keywords": ("question", [1, 0, 1]),
}


def prepared(language: str, folder: Path, part: str) -> tuple[Path, list[dict[str, str]]]:
    data = json.loads((HERE / "language_notes" / f"{language}.json").read_text(encoding="utf-8"))
    vault = Path(shutil.copytree(HERE.parent / "tests" / "vault", folder / language))
    for title, text in data["notes"].items():
        (vault / f"{title}.md").write_text(text, encoding="utf-8")
    return vault, [case for case in data["questions"] if case["part"] == part]


def examples(folder: Path) -> Iterator[tuple[str, bool, Any, Any]]:
    """For each footing and question: whether it has an answer, and its statements' features and labels."""
    models = Models(Settings(), lambda *_: None)
    for language in LANGUAGES:
        path, cases = prepared(language, folder, "fit")
        with Store() as store, closing(Index(path, Settings(), models, lambda *_: None)) as index:
            index.update(store.cited)
            vault = Vault(index, Settings().weights)
            for case in cases:
                for footing, (wording, used) in FOOTINGS.items():
                    texts, rows = statements(vault, Likeness(models), case[wording], language)
                    labels = [bool(case["answer"]) and case["answer"] in text for text in texts]
                    yield footing, bool(case["answer"]), np.array(rows) * used, np.array(labels)


def statements(vault: Vault, likeness: Likeness, text: str, language: str) -> tuple[list[str], Any]:
    hits = vault.search(query := Query(text=text, context=text))
    reading = Reading(query=query, hits=hits, documents={h.source.digest: vault.read(h.source) for h in hits.hits})
    options = shortlist(Question(text=text), SubQuery(text=text), reading)
    offers = [option.offer for option in options if option.offer.language == language]
    return [offer.text for offer in offers], likeness.features(text, text, offers, hits.rarity)


def fit(folder: Path) -> None:
    by_footing = defaultdict(list)
    for footing, *example in examples(folder):
        by_footing[footing].append(example)
    for footing, found in by_footing.items():
        answerable, rows, labels = zip(*found, strict=True)
        weights = fit_logistic(np.concatenate(rows), np.concatenate(labels))
        best = np.array([max(probability(weights, row) for row in some) for some in rows])
        edges = np.unique([RELEVANT, *best[best > RELEVANT]])
        accuracy, bar = max(
            (balanced_accuracy(np.array(answerable), best >= bar), bar) for bar in (edges[1:] + edges[:-1]) / 2
        )
        print(f"{footing}: weights {tuple(weights)}, bar {bar:.3f}, balanced accuracy {accuracy:.4f}")


def tally(vault: Path, cases: list[dict[str, str]], wording: str) -> str:
    counts: Counter[str] = Counter()
    for case in cases:
        result = drp.research(case[wording], vault=vault, sources=["vault"], persist=False)
        said = {claim.id: claim.text for claim in result.claims}
        if answer := case["answer"]:
            counts["answerable"] += 1
            counts["found"] += any(answer in said[claim] for claim in result.summary)
            counts["first"] += any(answer in said[claim] for claim in result.summary[:1])
        else:
            counts["unanswerable"] += 1
            counts["refused"] += not result.answered
    found = f"found {counts['found']}/{counts['answerable']}, first {counts['first']}"
    return f"{found}, refused {counts['refused']}/{counts['unanswerable']}"


def test(folder: Path) -> None:
    sets = {language: prepared(language, folder, "test") for language in LANGUAGES}
    on_english = json.loads((HERE / "language_notes" / "on_english.json").read_text(encoding="utf-8"))
    for language in LANGUAGES:
        print("on English notes", language, tally(HERE.parent / "tests" / "vault", on_english, language))
    for footing, (wording, _) in FOOTINGS.items():
        if footing == "keywords":
            os.environ["DRP_MULTILINGUAL_EMBEDDER"] = str(folder)  # a folder with no model in it
        for language, (vault, cases) in sets.items():
            print(footing, language, tally(vault, cases, wording))


if __name__ == "__main__":
    if sys.argv[1:] not in (["fit"], ["test"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DRP_HOME"] = str(Path(scratch, "home"))
        {"fit": fit, "test": test}[sys.argv[1]](Path(scratch))
