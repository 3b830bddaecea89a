"""Runs the entailment model on pairs of premise and hypothesis."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from drp._errors import ModelUnavailableError
from drp._models import Models


@dataclass(frozen=True)
class Entailment:
    """The model's probabilities for a pair. What is left of 1 is neutral."""

    entails: float
    contradicts: float


def infer_entailment(
    models: Models, pairs: Sequence[tuple[str, str]], role: Literal["checker", "conflict_model"] = "checker"
) -> list[Entailment]:
    """Return the entailment of each (premise, hypothesis). Raises ModelUnavailableError if the model cannot answer."""
    if not pairs:
        return []
    if not (model := getattr(models, role)):
        raise ModelUnavailableError(models.missing[role])
    name = f"the {role.replace('_', ' ')} {models.names[role]}"
    labels = {label.lower()[:6]: int(number) for number, label in model.config["id2label"].items()}
    if "entail" not in labels:
        raise ModelUnavailableError(f"{name} has no entailment label")
    logits = model.logits(pairs).astype(np.float64)
    if not np.isfinite(logits).all():
        raise ModelUnavailableError(f"{name} gave no usable score")
    shares = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    return [
        Entailment(float(row[labels["entail"]]), float(row[labels["contra"]]) if "contra" in labels else 0.0)
        for row in shares
    ]
