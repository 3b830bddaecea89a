"""Past evaluations, a JSON file each in DRP_HOME/evaluations."""

import datetime
import secrets
from pathlib import Path

from pydantic import ValidationError

from drp._errors import UsageError
from drp._features.eval.figures import QuestionFigures
from drp._files import replace_file
from drp._records import Record
from drp._settings import home


class Evaluation(Record):
    schema_version: int = 1
    id: str
    created: datetime.datetime
    set: str  # its folder, or its file of phrase questions
    options: dict[str, str]
    rows: list[QuestionFigures] = []
    is_complete: bool = False

    @classmethod
    def begin(cls, path: Path, options: dict[str, str]) -> "Evaluation":
        now = datetime.datetime.now(datetime.UTC)
        return cls(id=f"{now.astimezone():%Y%m%d}-{secrets.token_hex(3)}", created=now, set=str(path), options=options)

    @property
    def path(self) -> Path:
        return evaluations_folder() / f"{self.id}.json"

    def save(self) -> None:
        replace_file(self.path, self.model_dump_json(indent=1).encode())


def evaluations_folder() -> Path:
    return home() / "evaluations"


def find_evaluation(set_path: Path, name: str | None) -> Evaluation | None:
    """Return the evaluation with this id or part of an id; with no name, the latest complete one on the set."""
    paths = [path for path in evaluations_folder().glob("*.json") if (name or "") in path.stem]
    if name and len(paths) != 1:
        problem = f"{len(paths)} evaluations match" if paths else "There is no evaluation"
        raise UsageError(f"{problem} {name!r}. Their ids are the file names in {evaluations_folder()}.")
    found = list(map(_load, paths))
    if not name:
        found = [evaluation for evaluation in found if evaluation.is_complete and evaluation.set == str(set_path)]
    return max(found, key=lambda evaluation: evaluation.created, default=None)


def _load(path: Path) -> Evaluation:
    try:
        return Evaluation.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UsageError(f"{path} is not an evaluation that this version can read. Move it aside.") from error
