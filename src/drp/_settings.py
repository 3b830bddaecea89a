"""Settings: flags first, then DRP_* variables, then settings.toml in DRP_HOME."""

import difflib
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError
from pydantic_core import ErrorDetails

from drp._decoding import read_file, read_toml
from drp._errors import UsageError
from drp._files import make_private, replace_file
from drp._records import SourceName


def _split_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _split_pairs(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    pairs = [pair.partition("=") for pair in _split_commas(value)]
    return {key.strip(): text.strip() for key, _, text in pairs}


def _parse_weights(value: Any) -> Any:
    value = _split_pairs(value)
    if not isinstance(value, dict):
        return value
    return _WEIGHTS | {note_type.lower(): weight for note_type, weight in value.items()}


def bare_host(site: str) -> str:
    """Return the host of "https://www.example.org/a", "*.example.org" or "example.org". Raises ValueError."""
    host = (urlsplit(site if "://" in site else f"//{site}").hostname or "").lstrip("*").strip(".")
    if not re.fullmatch(r"[\w.:-]+", host):
        raise ValueError("not a host")
    return host.removeprefix("www.").encode("idna").decode()


_WEIGHTS = {"engram": 1.3, "working": 1.0, "resource": 0.85, "raw": 0.7}
_Commas = BeforeValidator(_split_commas)
_Folder = Annotated[Path, AfterValidator(Path.expanduser)]
_Cap = Annotated[int, Field(ge=1, le=10)]
_Url = Annotated[str, Field(pattern=r"^https?://[^\s/]+(/\S*)?$")]
_Hosts = Annotated[list[Annotated[str, AfterValidator(bare_host)]], _Commas]
_Names = Annotated[list[Annotated[str, AfterValidator(str.lower)]], _Commas]
ScholarName = Literal["arxiv", "crossref", "semanticscholar", "openalex", "pubmed"]


def _check_key(key: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]+", key.get_secret_value().strip()):
        raise ValueError("not a key")
    return SecretStr(key.get_secret_value().strip())


_Key = Annotated[Annotated[SecretStr, AfterValidator(_check_key)] | None, Field(description="a key, with no spaces")]


class McpServer(BaseModel):
    """An MCP server whose search tool is a web back end."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: _Url | None = None
    headers: dict[str, str] = {}
    tool: str
    query_argument: str = ""
    arguments: dict[str, Any] = {}
    seconds: float = Field(30, gt=0, le=600)


def _check_address(server: McpServer) -> McpServer:
    if bool(server.command) == bool(server.url):
        raise ValueError("it needs either a command or a url")
    return server


_McpServers = dict[
    Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,39}$")], Annotated[McpServer, AfterValidator(_check_address)]
]


class Settings(BaseModel):
    """All settings. Each description finishes the sentence "it must be ..." in an error message."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    vault: _Folder | None = Field(None, description="the path of a folder")
    report_folder: _Folder | None = Field(None, description="the path of a folder")
    library: _Folder | None = Field(None, description="the path of a BibTeX or CSL-JSON file")
    sources: Annotated[list[SourceName], _Commas, Field(min_length=1)] | None = Field(
        None, description="one or more of vault, web, scholar, api_ai, browser_ai"
    )
    model: str = Field("extractive", description="extractive, or PROVIDER:MODEL")
    plan_model: str | None = Field(None, description="extractive, or PROVIDER:MODEL")
    read_model: str | None = Field(None, description="extractive, or PROVIDER:MODEL")
    write_model: str | None = Field(None, description="extractive, or PROVIDER:MODEL")
    model_url: _Url | None = Field(None, description="an http(s) URL, such as http://127.0.0.1:8080/v1")
    model_api_key: _Key = None
    context_tokens: int | None = Field(None, ge=2000, description="a whole number from 2000")
    reply_tokens: int | None = Field(None, ge=250, description="a whole number from 250")
    reasoning_effort: Literal["none", "low", "medium", "high"] | None = Field(
        None, description="none, low, medium or high"
    )
    model_seconds: float = Field(600, gt=0, le=3600, description="a number of seconds up to 3600")
    max_tokens: int | None = Field(None, ge=1, description="a whole number from 1")
    max_cost: float | None = Field(None, gt=0, allow_inf_nan=False, description="an amount of US dollars above 0")
    max_seconds: float | None = Field(None, gt=0, allow_inf_nan=False, description="a number of seconds above 0")
    depth_cap: _Cap = Field(3, description="a whole number from 1 to 10")
    subagent_cap: _Cap = Field(5, description="a whole number from 1 to 10")
    max_words: int = Field(1500, ge=50, le=100_000, description="a whole number from 50 to 100000")
    ignore: Annotated[list[str], _Commas] = Field([], description="a list of gitignore patterns")
    weights: Annotated[dict[str, Annotated[float, Field(gt=0, le=10)]], BeforeValidator(_parse_weights)] = Field(
        _WEIGHTS, description="a weight above 0 and up to 10 for each note type, such as raw=0.5"
    )
    embedder: str = Field("Xenova/all-MiniLM-L6-v2", description="a model's name or folder")
    reranker: str = Field("cross-encoder/ms-marco-MiniLM-L6-v2", description="a model's name or folder")
    checker: str = Field(
        "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli", description="a model's name or folder"
    )
    conflict_model: str = Field("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", description="a model's name or folder")
    multilingual_embedder: str = Field(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", description="a model's name or folder"
    )

    search: Annotated[_Names, Field(min_length=1)] | None = Field(None, description="a list of web back ends")
    mcp_search: _McpServers = Field({}, description="a table for each server, with a tool and a command or url")
    scholar: Annotated[list[ScholarName], _Commas] = Field(
        list(get_args(ScholarName)), min_length=1, description=f"one or more of {', '.join(get_args(ScholarName))}"
    )
    api_ai: _Names = Field([], description="a list of outside AIs")
    ai_routes: Annotated[dict[Literal["technical", "recent", "code"], str], BeforeValidator(_split_pairs)] = Field(
        {}, description="an outside AI for any of technical, recent and code, such as recent=gemini-cli"
    )
    ai_calls_at_once: _Cap = Field(2, description="a whole number from 1 to 10")
    ai_seconds: float = Field(300, gt=0, le=3600, description="a number of seconds up to 3600")
    browser_ai: Annotated[list[_Folder], _Commas] = Field([], description="a list of recipe files")
    browser_profile: _Folder | None = Field(None, description="the path of a folder")
    browser_path: _Folder | None = Field(None, description="the path of a Chromium or Chrome program")
    searxng_url: _Url | None = Field(None, description="an http(s) URL, such as http://127.0.0.1:8888")
    service_urls: Annotated[dict[str, _Url], BeforeValidator(_split_pairs)] = Field(
        {}, description="an http(s) URL for each service, such as arxiv=https://mirror.example/api/query"
    )
    tavily_api_key: _Key = None
    tavily_credits: int | None = Field(None, ge=0, description="a whole number from 0")
    semanticscholar_api_key: _Key = None
    openalex_api_key: _Key = None
    pubmed_api_key: _Key = None
    contact_email: str | None = Field(None, pattern=r"^[!-~]+@[!-~]+$", description="an e-mail address")
    allow_hosts: _Names = Field([], description="a list of hosts, addresses or networks")
    trust_domains: _Hosts = Field([], description="a list of domains, such as example.org")
    block_domains: _Hosts = Field([], description="a list of domains, such as example.org")
    cache_days: float = Field(7, ge=0, le=3650, description="a number of days from 0 to 3650")
    share_vault: bool = Field(False, description="true or false")
    server_token: _Key = None
    store: SecretStr | None = Field(None, description="a PostgreSQL URL")


def home() -> Path:
    """Return the folder of runs, indexes and settings."""
    return Path(os.environ.get("DRP_HOME") or user_data_path("drp")).expanduser().absolute()


def private_home() -> Path:
    """Return `home`, made if need be, and closed to other users: it holds keys and copies of notes."""
    folder = home()
    with suppress(OSError):  # whatever writes there next gives the reason
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in (folder, settings_file(), *folder.glob("runs.sqlite*")):
        make_private(path)
    return folder


def settings_file() -> Path:
    return home() / "settings.toml"


def load_settings(flags: Mapping[str, Any] | None = None) -> Settings:
    """Return the settings. Raises UsageError for a bad value, and names where it came from."""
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


def store_url() -> str:
    """Return the setting `store` by itself, so that a mistake in another one keeps nobody from their runs."""
    return str(os.environ.get("DRP_STORE") or _read_file().get("store", ""))


def misspelt_variables() -> list[str]:
    """Return a warning for each DRP_* variable that is nearly a setting. Others may belong to other tools."""
    known = ["DRP_HOME", *(f"DRP_{name.upper()}" for name in Settings.model_fields)]
    unknown = [name for name in os.environ if name.startswith("DRP_") and name not in known]
    warnings = []
    for name in unknown:
        if nearest := difflib.get_close_matches(name, known, n=1, cutoff=0.84):
            warnings.append(f"{name} is not a setting and has no effect. Did you mean {nearest[0]}?")
    return warnings


def save_settings(changes: Mapping[str, Any]) -> Path:
    """Change some keys of the settings file, keeping its other keys and its comments. None removes a key."""
    import tomlkit

    path = settings_file()
    _read_file()  # refuses, with the reason, to rewrite a file that cannot be parsed
    document = tomlkit.parse(read_file(path, "The settings file") if path.exists() else "")
    for name, value in changes.items():
        if value is None:
            document.pop(name, None)
        else:
            document[name] = value
    private_home()
    replace_file(path, tomlkit.dumps(document).encode(), is_private=True)
    return path


def _read_file() -> dict[str, Any]:
    path = settings_file()
    return read_toml(path, "The settings file") if path.exists() else {}


def _explain(problem: ErrorDetails, value: Any, origin: str) -> str:
    name = str(problem["loc"][0])
    if name == "mcp_search":  # whose value may hold keys
        where, why = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
        return f"{origin} is not valid ({where}: {why}). It must be {Settings.model_fields[name].description}."
    if name in Settings.model_fields:
        is_secret = name.endswith(("_key", "store")) or re.search(r"://\S*@", str(value))
        shown = "not valid" if is_secret else repr(value)
        return f"{origin} is {shown}, but it must be {Settings.model_fields[name].description}."
    nearest = difflib.get_close_matches(name, Settings.model_fields, 1)
    fix = f"Did you mean {nearest[0]}?" if nearest else f"The settings are: {', '.join(Settings.model_fields)}."
    return f"Unknown setting {origin}. {fix}"
