"""Local models on ONNX Runtime: two embedders, a reranker and an entailment model."""

from drp._inference.models import Models
from drp._inference.runtime import Array

__all__ = ["Array", "Models"]
