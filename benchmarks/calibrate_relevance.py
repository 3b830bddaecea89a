"""Fits the weights in drp/_evidence/relevance.py.

    python benchmarks/calibrate_relevance.py SCRATCH SET [SET ...]

Relevant statements are a set's gold evidence. Irrelevant ones are the best that search finds for a
question without an answer: the set's own, and those of the next set. It prints the weights for
statements, then those for `answered` under the statement weights just fitted.
"""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from corpus import as_vault, document_id, rows
from fitting import balanced_accuracy, fit_logistic

from drp._evidence.relevance import Relevance, answer_features, probability
from drp._inference import Models
from drp._reasoners.extractive import condensing, planning
from drp._records import Finding, Query, Question, Reading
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
    for sub in planning.plan(asked, []).sub_queries:
        if sub.origin == "question":
            query = Query(text=sub.text, topic=sub.topic, cues=sub.cues, context=asked.text)
            hits = vault.search(query)
            documents = {hit.source.digest: vault.read(hit.source) for hit in hits.hits}
            options = condensing.shortlist(sub, Reading(query=query, hits=hits, documents=documents))[:24]
            features = relevance.features(sub.text, asked.text, [o.candidate for o in options], hits.rarity)
            case.parts.append([(x, o.finding(sub, 0.5)) for x, o in zip(features, options, strict=True)])
            case.rarity |= hits.rarity
    return case


def examples(case: Case) -> Iterator[tuple[Features, bool]]:
    scored = sorted((pair for part in case.parts for pair in part), key=lambda pair: -pair[0][1])
    if not case.question["evidence"]:
        yield from ((features, False) for features, _ in scored[:8])
    for gold in case.question["evidence"]:
        start = flat(gold["quote"] or "")[:60]
        matches = [x for x, f in scored if document_id(f.source.location) == gold["doc"] and start in flat(f.quote.quote)]
        yield from ((features, True) for features in matches[:1])


def question_features(case: Case, weights: list[float]) -> Features:
    parts = [[finding.but(relevance=probability(weights, x)) for x, finding in part] for part in case.parts]
    ranked = [sorted(part, key=lambda finding: -finding.relevance) for part in parts]
    return answer_features(case.question["question"], ranked, case.rarity)


def cases(scratch: Path, sets: list[Path]) -> Iterator[Case]:
    settings, draw = Settings(), random.Random(5)
    models = Models(settings, lambda *_: None)
    for own, other in zip(sets, sets[1:] + sets[:1], strict=True):
        index = Index(as_vault(own, scratch).resolve(), settings, models, lambda *_: None)
        index.update(lambda _: [])
        index.embed(index.unembedded())
        questions = rows(own / "questions.jsonl")
        draw.shuffle(questions)
        foreign = [{**q, "evidence": []} for q in draw.sample(rows(other / "questions.jsonl"), FOREIGN)]
        chosen = [q for q in questions if q["evidence"]][:ANSWERABLE]
        chosen += [q for q in questions if not q["evidence"]][:UNANSWERABLE] + foreign
        vault, relevance = Vault(index, settings.weights), Relevance(models)
        yield from (gather(question, vault, relevance) for question in chosen)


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
    main(list(cases(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])))
