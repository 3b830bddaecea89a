"""Fits and measures the checker on sets of {id, claim, source, label}.

    python benchmarks/checking.py fit|errors|lies N SET.jsonl [SET.jsonl ...]

Claims are split in two by a hash of their text; those that have a `kind`, by their source's.
 `fit` uses one half; `errors` and `lies` use the other.
N is the most cases to take from each set: half of them supported, half not.
"""

import hashlib
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from corpus import rows
from fitting import balanced_accuracy, fit_logistic
from lies import LIES

import drp
from drp._api.verifying import without_citations
from drp._documents import read_text
from drp._models import Models
from drp._models.runtime import map_model_calls
from drp._settings import load_settings
from drp._verify.checking import Checker, CitedText
from drp._verify.relevance import log_odds

SUPPORTED_SHARE = 0.6  # of the claims in the reports that the probability is meant for
Case = dict[str, Any]


def half(path: Path, which: int, most: int) -> list[Case]:
    cases = [
        c for c in rows(path) if hashlib.md5(c["source" if "kind" in c else "claim"].encode()).digest()[0] % 2 == which
    ]
    random.Random(0).shuffle(cases)
    sides = ([c for c in cases if (c["label"] == "supported") == side] for side in (True, False))
    return [case for side in sides for case in side[: most // 2]]


def fit(sets: dict[str, list[Case]]) -> None:
    """Print the weights that turn the model's entailment into a probability."""
    checker = Checker(Models(load_settings(), lambda *_: None))

    def example(case: Case) -> tuple[tuple[float, ...], bool]:
        reading = checker.read(without_citations(case["claim"]), CitedText([("", read_text(case["source"]), "")]))
        return (1.0, log_odds(reading.entailment.entails)), case["label"] == "supported"

    x, y = map(np.array, zip(*map_model_calls(example, [case for some in sets.values() for case in some]), strict=True))
    constant, slope = fit_logistic(x, y, balanced=True)
    print(f"_CALIBRATION = {(round(constant + log_odds(SUPPORTED_SHARE), 2), slope)}  # {len(y)} cases")


def judged(pairs: list[tuple[str, str]]) -> list[drp.Judgement]:
    return list(map_model_calls(lambda pair: drp.verify(*pair), pairs))


def errors(sets: dict[str, list[Case]]) -> None:
    accuracies, pooled = [], []
    for name, cases in sets.items():
        judgements = judged([(case["claim"], case["source"]) for case in cases])
        truth = np.array([case["label"] == "supported" for case in cases])
        passed = np.array([judgement.check == "supported" for judgement in judgements])
        accuracies.append(balanced_accuracy(truth, passed))
        pooled += [(j.probability, t, p) for j, t, p in zip(judgements, truth, passed, strict=True)]
        rates = f"{(~passed[truth]).mean():.1%} of {truth.sum()} true refused"
        rates += f", {passed[~truth].mean():.1%} of {(~truth).sum()} false passed"
        print(f"{name}: balanced accuracy {accuracies[-1]:.3f}; {rates}")
        kinds = np.array([case.get("kind", "") for case in cases])
        for kind in sorted(set(kinds[~truth]) - {""}):
            print(f"  {kind}: {(~passed[kinds == kind]).sum()} of {(kinds == kind).sum()} stopped")
    chance, truth, passed = (np.array(column) for column in zip(*pooled, strict=True))
    print(f"mean {np.mean(accuracies):.3f}; {(~passed[truth]).mean():.1%} refused, {passed[~truth].mean():.1%} passed")
    chance, weight = (
        chance.astype(float),
        np.where(truth, SUPPORTED_SHARE / truth.mean(), (1 - SUPPORTED_SHARE) / (~truth).mean()),
    )
    for low in (0.0, 0.2, 0.4, 0.6, 0.8):
        band = (low <= chance) & (chance < low + 0.2)
        if band.any():
            observed = np.average(truth[band], weights=weight[band])
            print(f"probability {chance[band].mean():.2f}: {observed:.2f} supported, of {band.sum()}")


def own_sentences(cases: list[Case], draw: random.Random) -> Iterator[tuple[str, str]]:
    for case in cases:
        whole = [s.text for s in read_text(case["source"]).sentences if 8 <= len(s.text.split()) <= 45]
        if prose := [text for text in whole if text[0].isupper() and text.endswith(".")]:
            yield draw.choice(prose), case["source"]


def lies(sets: dict[str, list[Case]]) -> None:
    draw, cases = random.Random(0), [case for some in sets.values() for case in some if case["label"] == "supported"]
    bases = {
        "rewordings": [(c["claim"], c["source"]) for c in cases],
        "own sentences": list(own_sentences(cases, draw)),
    }
    for name, pairs in bases.items():
        print(f"{name}: {np.mean([j.check == 'supported' for j in judged(pairs)]):.1%} of {len(pairs)} pass unchanged")
        told, stopped = Counter[str](), Counter[str]()
        for lie in LIES:
            planted = [(false, source) for text, source in pairs if (false := lie(text, source, draw))]
            told[lie.__name__] = len(planted)
            stopped[lie.__name__] = sum(judgement.check != "supported" for judgement in judged(planted))
            print(f"  {lie.__name__}: {stopped[lie.__name__]} of {len(planted)} stopped")
        print(f"  in all: {stopped.total()} of {told.total()}, {stopped.total() / told.total():.2%}")


if __name__ == "__main__":
    command, most, *paths = sys.argv[1:]
    chosen = {Path(path).stem: half(Path(path), int(command != "fit"), int(most)) for path in paths}
    {"fit": fit, "errors": errors, "lies": lies}[command](chosen)
