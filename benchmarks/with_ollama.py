"""A whole run driven by a real Ollama. Its tiny model writes nonsense, and the report has to be valid regardless."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from huggingface_hub import snapshot_download

import drp

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VAULT = Path(__file__).parents[1] / "tests" / "vault"
QUESTION = "How does a heat pump heat a house in winter, and what are its limits?"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def create_model(scratch: Path) -> None:
    weights = shutil.copytree(
        snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]), scratch / "smol"
    )
    (weights / "Modelfile").write_text("FROM .\nPARAMETER num_thread 1\n")  # more would spin on a busy machine
    for _ in range(60):
        if not subprocess.run(["ollama", "list"], capture_output=True).returncode:
            break
        time.sleep(0.5)
    subprocess.run(["ollama", "create", "--quantize", "q8_0", "smol"], cwd=weights, check=True, capture_output=True)


def check(result: drp.Result) -> None:
    notes = {source.id: (VAULT / source.location).read_text() for source in result.sources}
    stated = [claim for claim in result.claims if claim.source_class != "INFERRED"]
    assert result.answered
    assert result.usage.model_calls
    assert {claim.check for claim in stated} == {"supported"}
    assert all(quote.quote in notes[quote.source] for claim in stated for quote in claim.citations)


if __name__ == "__main__":
    if not shutil.which("ollama"):
        sys.exit("This needs ollama on the PATH. See ollama.com, or the conda-forge package of that name.")
    with tempfile.TemporaryDirectory() as folder:
        host = f"127.0.0.1:{free_port()}"
        os.environ.update(OLLAMA_HOST=host, OLLAMA_MODELS=f"{folder}/models", OLLAMA_NO_CLOUD="1")
        os.environ.update(DRP_HOME=f"{folder}/home", DRP_MODEL_URL=f"http://{host}")
        with subprocess.Popen(["ollama", "serve"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                create_model(Path(folder))
                made = drp.research(
                    QUESTION, vault=VAULT, sources="vault", model="ollama:smol", persist=False, yes=True
                )
            finally:
                server.terminate()
    print(made.report, made.usage, sep="\n")
    check(made)
