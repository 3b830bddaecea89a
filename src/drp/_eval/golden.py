"""A set of golden questions: questions.jsonl, and perhaps corpus.jsonl to answer them from."""

import random
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar

from pydantic import ConfigDict, ValidationError

from drp._decoding import read_file, without_remarks
from drp._errors import UsageError
from drp._records import Record, digest
from drp._text.words import composed, flat

R = TypeVar("R", bound=Record)
_SHAPES = {
    "questions.jsonl": '{"id": "q1", "question": "...", "evidence": [{"doc": "d1", "quote": null}]}',
    "corpus.jsonl": '{"id": "d1", "title": "...", "text": "..."}',
}


class _Line(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Gold(_Line):
    doc: str  # an id in the corpus; without one, a note's path or name, or a URL
    quote: str | None = None  # None for the whole document


class Golden(_Line):
    id: str
    question: str
    answer: object = None
    evidence: list[Gold]  # empty where there is no answer to find


class _Entry(_Line):
    id: str
    title: str = ""
    text: str

    @property
    def note(self) -> str:
        return f"# {self.title}\n\n{self.text}\n"

    @property
    def file_name(self) -> str:
        name = flat(re.sub(r"[^A-Za-z0-9 -]", " ", self.title))[:80].strip()
        tag = self.id if re.fullmatch(r"[a-z0-9_.-]{1,60}", self.id) else digest(self.id)[:12]
        return f"{name} ({tag}).md".strip()


@dataclass(frozen=True)
class GoldenSet:
    folder: Path
    questions: list[Golden]
    corpus: dict[str, _Entry]  # by file name

    @classmethod
    def load(cls, path: Path, sample: int | None = None) -> "GoldenSet":
        """`path` is the folder, or its questions.jsonl. A sample of one size is always the same one."""
        folder = (path.parent if path.is_file() else path).resolve()
        questions = _lines(path if path.is_file() else folder / "questions.jsonl", Golden, "questions.jsonl")
        corpus = _lines(file, _Entry, file.name) if (file := folder / "corpus.jsonl").exists() else []
        texts = {entry.id: flat(entry.note) for entry in corpus}
        for question, gold in ((each, gold) for each in questions for gold in each.evidence if corpus):
            if gold.doc not in texts or flat(gold.quote or "") not in texts[gold.doc]:
                lack = "which does not hold its quote" if gold.doc in texts else "which is not in corpus.jsonl"
                raise UsageError(f"Question {question.id} cites {gold.doc!r}, {lack}. Correct {folder}.")
        chosen = random.Random(0).sample(questions, sample) if sample and sample < len(questions) else questions
        return cls(folder, chosen, {entry.file_name: entry for entry in corpus})

    def as_vault(self, parent: Path) -> Path:
        """The corpus as a note for each document, written once, so that its index is kept too."""
        vault = parent / digest("".join(name + entry.note for name, entry in self.corpus.items()))[:16]
        if not vault.exists():
            shutil.rmtree(staging := vault.with_suffix(".part"), ignore_errors=True)
            staging.mkdir(parents=True)
            for name, entry in self.corpus.items():
                (staging / name).write_text(entry.note, encoding="utf-8", errors="replace")
            staging.rename(vault)
        return vault

    def names_of(self, location: str) -> list[str]:
        """What gold evidence may call the source at this location."""
        if location in self.corpus:
            return [self.corpus[location].id]
        path = PurePosixPath(location := composed(location))
        return [location, location.removesuffix(path.suffix), path.name, path.stem]


def _lines(path: Path, form: type[R], shape: str) -> list[R]:
    text = read_file(path, "The file", "A set is a folder with a questions.jsonl.")
    lines = composed(without_remarks(text)).split("\n")
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            rows += [form.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            problem = error.errors()[0]
            fault = f"{'.'.join(map(str, problem['loc']))} {problem['msg']}".strip()
            raise UsageError(f"Line {number} of {path} is not valid ({fault}). Write it as {_SHAPES[shape]}") from error
    if not rows:
        raise UsageError(f"{path} is empty. Give it lines like {_SHAPES[shape]}")
    if twice := [name for name, count in Counter(getattr(row, "id", "") for row in rows).items() if count > 1]:
        raise UsageError(f"{path} has the id {twice[0]!r} more than once. Give each line its own.")
    return rows
