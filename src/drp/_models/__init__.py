"""Local models on ONNX Runtime: two embedders, a reranker and an entailment model."""

from drp._models.models import Models
from drp._models.runtime import Array

__all__ = ["Array", "Models"]
