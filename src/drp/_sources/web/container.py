"""A local SearXNG in a container, with JSON switched on."""

import secrets
import shutil
import subprocess
import threading
import time
from contextlib import closing

from drp._errors import DrpError, UsageError
from drp._files import replace_file
from drp._net import Client, NetError, Service
from drp._settings import Settings, home

_NAME, _IMAGE = "drp-searxng", "docker.io/searxng/searxng:2026.11.21-c6ee3e9fd"
_STARTING_SECONDS = 60
# The stock secret stops it from starting, and its limiter allows four JSON requests an hour.
_SETTINGS = """use_default_settings: true
server:
  secret_key: "{secret}"
  limiter: false
search:
  formats: [html, json]
"""
_OTHERWISE = (
    "drp works without it, through DuckDuckGo. To use a SearXNG that runs elsewhere, add json to search.formats "
    "in its settings.yml and set DRP_SEARXNG_URL."
)


def up(port: int) -> str:
    """Start the container, and return its address once it answers."""
    engine, folder, url = _engine(), home() / "searxng", f"http://127.0.0.1:{port}"
    if not (folder / "settings.yml").exists():
        replace_file(folder / "settings.yml", _SETTINGS.format(secret=secrets.token_hex(32)).encode())
    _run(engine, "rm", "--force", _NAME)
    options = ["--detach", "--name", _NAME, "--restart", "unless-stopped", "--publish", f"127.0.0.1:{port}:8080"]
    options += ["--env", "FORCE_OWNERSHIP=false"]  # or the image takes the folder away from the user
    started = _run(engine, "run", *options, "--volume", f"{folder}:/etc/searxng:Z", _IMAGE)
    if started.returncode:
        raise DrpError(f"{engine} could not start SearXNG: {_last_line(started)} If the port is taken, pass --port.")
    _await_health(url, engine)
    return url


def down() -> bool:
    """Remove the container, and return whether there was one."""
    engine = _engine()
    if _run(engine, "container", "inspect", _NAME).returncode:
        return False
    removed = _run(engine, "rm", "--force", _NAME)
    if removed.returncode:
        raise DrpError(f"{engine} could not stop SearXNG: {_last_line(removed)}")
    return True


def _engine() -> str:
    """Return the first of Docker and Podman that works."""
    installed = [name for name in ("docker", "podman") if shutil.which(name)]
    if not installed:
        raise UsageError(f"SearXNG runs in a container, and neither Docker nor Podman is installed. {_OTHERWISE}")
    for name in installed:
        if _run(name, "info").returncode == 0:
            return name
    raise UsageError(
        f"{installed[0]} is installed, but its engine is not running or not open to you: `{installed[0]} info` "
        f"says why. Start Docker or Podman and try again. {_OTHERWISE}"
    )


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)


def _last_line(process: subprocess.CompletedProcess[str]) -> str:
    return "".join(process.stderr.strip().splitlines()[-1:]).rstrip(".") + "."


def _await_health(url: str, engine: str) -> None:
    deadline = time.monotonic() + _STARTING_SECONDS
    while time.monotonic() < deadline:
        # A new client each time, since a breaker would stop asking.
        with closing(Client(Settings(), lambda *_: None, threading.Event())) as client:
            try:
                client.ask(Service("searxng", url, seconds=3), "/healthz")
            except NetError:
                time.sleep(1)
            else:
                return
    raise DrpError(f"SearXNG did not answer within {_STARTING_SECONDS} seconds. `{engine} logs {_NAME}` says why.")
