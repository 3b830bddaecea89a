"""Settings: flags first, then DRP_* variables, then settings.toml in DRP_HOME."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_data_path
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from drp._errors import UsageError
from drp._files import replace_file
from drp._records import SourceName


def _split_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _parse_weights(value: Any) -> Any:
    if isinstance(value, str):
        value = {k.strip(): v for k, _, v in (pair.partition("=") for pair in _split_commas(value))}
    return {**_WEIGHTS, **{k.lower(): v for k, v in value.items()}} if isinstance(value, dict) else value


_WEIGHTS = {"engram": 1.3, "working": 1.0, "resource": 0.85, "raw": 0.7}
_Commas = BeforeValidator(_split_commas)
_Folder = Annotated[Path, AfterValidator(Path.expanduser)]
_Cap = Annotated[int, Field(ge=1, le=10)]


class Settings(BaseModel):
    """Each description finishes the sentence "it must be ..." in an error message."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    vault: _Folder | None = Field(None, description="the path of a folder")
    report_folder: _Folder | None = Field(None, description="the path of a folder")
    sources: Annotated[list[SourceName], _Commas, Field(min_length=1)] | None = Field(
        None, description="one or more of vault, web, scholar, api_ai, browser_ai"
    )
    model: Literal["extractive"] = Field("extractive", description="extractive, the one reasoner of this version")
    depth_cap: _Cap = Field(3, description="a whole number from 1 to 10")
    subagent_cap: _Cap = Field(5, description="a whole number from 1 to 10")
    max_words: int = Field(1500, ge=50, le=100_000, description="a whole number from 50 to 100000")
    ignore: Annotated[list[str], _Commas] = Field([], description="a list of gitignore patterns")
    weights: Annotated[dict[str, Annotated[float, Field(gt=0, le=10)]], BeforeValidator(_parse_weights)] = Field(
        _WEIGHTS, description="a weight above 0 and up to 10 for each note type, such as raw=0.5"
    )
    embedder: str = Field("Xenova/all-MiniLM-L6-v2", description="a model's name or folder")
    reranker: str = Field("cross-encoder/ms-marco-MiniLM-L6-v2", description="a model's name or folder")
    checker: str = Field("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", description="a model's name or folder")


def home() -> Path:
    """The folder of runs, indexes and settings."""
    return Path(os.environ.get("DRP_HOME") or user_data_path("drp")).expanduser().absolute()


def settings_file() -> Path:
    return home() / "settings.toml"


def load_settings(flags: Mapping[str, Any] | None = None) -> Settings:
    given = {name: (value, f"{name} in {settings_file()}") for name, value in _read_file().items()}
    for name in Settings.model_fields:
        if value := os.environ.get(f"DRP_{name.upper()}"):
            given[name] = value, f"DRP_{name.upper()}"
    for name, value in (flags or {}).items():
        if value is not None:
            given[name] = value, f"--{name.replace('_', '-')}"
    try:
        return Settings.model_validate({name: value for name, (value, _) in given.items()})
    except ValidationError as error:
        problem = error.errors()[0]
        raise UsageError(_explain(problem, *given[str(problem["loc"][0])])) from None


def misspelt_variables() -> list[str]:
    """A warning for each DRP_* variable that is nearly a setting. Others may belong to other tools."""
    known = ["DRP_HOME", *(f"DRP_{name.upper()}" for name in Settings.model_fields)]
    unknown = [name for name in os.environ if name.startswith("DRP_") and name not in known]
    nearest = {name: difflib.get_close_matches(name, known, 1, 0.84) for name in unknown}
    return [f"{name} is not a setting and has no effect. Did you mean {n[0]}?" for name, n in nearest.items() if n]


def save_settings(changes: Mapping[str, str]) -> Path:
    """Change some keys of the settings file, keeping its other keys and its comments."""
    import tomlkit

    path = settings_file()
    _read_file()  # refuses, with the reason, to rewrite a file that cannot be parsed
    document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else "")
    document.update(changes)
    replace_file(path, tomlkit.dumps(document).encode())
    return path


def _read_file() -> dict[str, Any]:
    path = settings_file()
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, OSError) as error:
        raise UsageError(f"{path} cannot be read as UTF-8 TOML: {error}. Correct or delete the file.") from None


def _explain(problem: ErrorDetails, value: Any, origin: str) -> str:
    name = str(problem["loc"][0])
    if name in Settings.model_fields:
        return f"{origin} is {value!r}, but it must be {Settings.model_fields[name].description}."
    nearest = difflib.get_close_matches(name, Settings.model_fields, 1)
    fix = f"Did you mean {nearest[0]}?" if nearest else f"The settings are: {', '.join(Settings.model_fields)}."
    return f"Unknown setting {origin}. {fix}"
