"""Research sets on disk: corpus.jsonl with {id, title, text}, questions.jsonl with {id, question, evidence}."""

import json
import re
from pathlib import Path
from typing import Any


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def as_vault(research_set: Path, scratch: Path) -> Path:
    """A vault with a note for each document, written once. `document_id` reads a note's name back."""
    vault = scratch / research_set.name
    if not vault.exists():
        vault.mkdir(parents=True)
        for document in rows(research_set / "corpus.jsonl"):
            name = " ".join(re.findall(r"[A-Za-z0-9-]+", document["title"]))[:80]
            text = f"# {document['title']}\n\n{document['text']}\n"
            (vault / f"{name} ({document['id']}).md".strip()).write_text(text, encoding="utf-8")
    return vault


def document_id(location: str) -> str:
    return location.rpartition("(")[2].removesuffix(").md") if location.endswith(").md") else Path(location).stem
