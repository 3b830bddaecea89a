"""Fits the weights in drp/_evidence/relevance.py.

    python benchmarks/calibrate_relevance.py SCRATCH GARDEN SET [SET ...]

Relevant statements are a set's gold evidence. Irrelevant ones are the best that search finds for a
question without an answer: the set's own, and those of the next set. The sets have few short questions
and few near misses, so garden_questions.json adds some on the vault GARDEN (jackyzha0/jackyzha0.github.io).
It prints the weights for statements, then those for `answered` under the weights just fitted.
"""

import json
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from corpus import as_vault, document_id, rows
from fitting import balanced_accuracy, fit_logistic

from drp._evidence.answers import answer_features
from drp._evidence.relevance import Relevance, probability
from drp._inference import Models
from drp._reasoners.extractive import planning
from drp._reasoners.extractive.condensing import as_finding
from drp._reasoners.extractive.options import shortlist
from drp._records import Finding, Query, Question, Reading, Survey
from drp._settings import Settings
from drp._sources.vault import Index, Vault
from drp._text.words import flat

ANSWERABLE, UNANSWERABLE, FOREIGN = 25, 15, 12  # questions a set
Features = tuple[float, ...]


@dataclass
class Case:
    question: dict[str, Any]
    parts: list[list[tuple[Features, Finding]]] = field(default_factory=list)
    rarity: dict[str, float] = field(default_factory=dict)


def gather(question: dict[str, Any], vault: Vault, relevance: Relevance) -> Case:
    case, asked = Case(question), Question(text=question["question"])
    for sub in planning.plan(asked, Survey()).sub_queries:
        if sub.origin == "question":
            query = Query(text=sub.text, topic=sub.topic, cues=sub.cues, context=asked.text)
            hits = vault.search(query)
            documents = {hit.source.digest: vault.read(hit.source) for hit in hits.hits}
            options = shortlist(sub, Reading(query=query, hits=hits, documents=documents))[:24]
            features = relevance.features(sub.text, asked.text, [o.candidate for o in options], hits.rarity)
            case.parts.append([(x, as_finding(o, sub, 0.5)) for x, o in zip(features, options, strict=True)])
            case.rarity |= hits.rarity
    return case


def examples(case: Case) -> Iterator[tuple[Features, bool]]:
    scored = sorted((pair for part in case.parts for pair in part), key=lambda pair: -pair[0][1])
    if not case.question["evidence"]:
        yield from ((features, False) for features, _ in scored[:8])
    for gold in case.question["evidence"]:
        start = flat(gold["quote"] or "")[:60]
        matches = [
            x for x, f in scored if document_id(f.source.location) == gold["doc"] and start in flat(f.quote.quote)
        ]
        yield from ((features, True) for features in matches[:1])


def question_features(case: Case, weights: list[float]) -> Features:
    parts = [[finding.but(relevance=probability(weights, x)) for x, finding in part] for part in case.parts]
    ranked = [sorted(part, key=lambda finding: -finding.relevance) for part in parts]
    return answer_features(case.question["question"], ranked, case.rarity)


def questions(scratch: Path, garden: Path, sets: list[Path]) -> Iterator[tuple[Path, list[dict[str, Any]]]]:
    own_questions = json.loads(Path(__file__).with_name("garden_questions.json").read_bytes())
    yield (
        garden,
        [
            *(
                {"question": q, "evidence": [{"doc": note, "quote": None}]}
                for q, note in own_questions["answerable"].items()
            ),
            *({"question": q, "evidence": []} for q in own_questions["unanswerable"]),
        ],
    )
    draw = random.Random(5)
    for own, other in zip(sets, sets[1:] + sets[:1], strict=True):
        pool = rows(own / "questions.jsonl")
        draw.shuffle(pool)
        foreign = [{**q, "evidence": []} for q in draw.sample(rows(other / "questions.jsonl"), FOREIGN)]
        chosen = [q for q in pool if q["evidence"]][:ANSWERABLE] + [q for q in pool if not q["evidence"]][:UNANSWERABLE]
        yield as_vault(own, scratch), chosen + foreign


def cases(folder: Path, asked: list[dict[str, Any]]) -> list[Case]:
    settings = Settings()
    models = Models(settings, lambda *_: None)
    index = Index(folder.resolve(), settings, models, lambda *_: None)
    index.update(lambda _: [])
    index.embed(index.unembedded())
    vault, relevance = Vault(index, settings.weights), Relevance(models)
    return [gather(question, vault, relevance) for question in asked]


def report(name: str, x: Any, y: Any) -> list[float]:
    weights = fit_logistic(x, y)
    print(f"{name} = {tuple(weights)}  # {len(y)} cases, balanced accuracy {balanced_accuracy(y, x @ weights > 0):.2f}")
    return weights


def main(gathered: list[Case]) -> None:
    x, y = map(np.array, zip(*(example for case in gathered for example in examples(case)), strict=True))
    weights = report("_WITH_RERANKER", x, y)
    report("_BY_KEYWORD", x * [1, 0, 1, 1], y)
    answerable = np.array([bool(case.question["evidence"]) for case in gathered])
    report("_ANSWERED", np.array([question_features(case, weights) for case in gathered]), answerable)


if __name__ == "__main__":
    scratch, garden, *sets = map(Path, sys.argv[1:])
    main([case for folder, asked in questions(scratch, garden, sets) for case in cases(folder, asked)])
