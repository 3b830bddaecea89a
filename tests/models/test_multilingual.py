import json
from pathlib import Path

import numpy as np
import pytest

from drp._models import Models
from drp._models.hub import cached_file
from drp._settings import Settings

REFERENCE = json.loads(Path(__file__).with_name("multilingual_reference.json").read_text(encoding="utf-8"))


@pytest.mark.slow
def test_the_float_graph_gives_pytorchs_vectors(models, tmp_path):
    model = models.multilingual_embedder
    weights = cached_file(models.names["multilingual_embedder"], "model.safetensors")
    vectors = model._outputs(model._build_session(tmp_path / "float.onnx", weights, None), REFERENCE["texts"])
    np.testing.assert_allclose(vectors, REFERENCE["vectors"], atol=1e-4)


def test_the_converted_model_stays_close_to_them(models):
    assert (models.multilingual_embedder.embed(REFERENCE["texts"]) * REFERENCE["vectors"]).sum(axis=1).min() > 0.98


def test_preparing_for_english_leaves_it_alone():
    models = Models(Settings(multilingual_embedder="nobody/not-in-the-cache"), lambda *_: None)
    models.prepare()
    assert not models.missing
