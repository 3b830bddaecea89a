"""Runs a program without other vendors' keys, within limits on time and output, and leaves nothing running."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from drp._errors import CancelledError
from drp._llm.clis.adapter import ProcessResult, ToolFailure
from drp._llm.failures import SECRET_NAME, CallTimeoutError

MOST_BYTES = 20_000_000
_POLL_SECONDS = 0.05
# Prefixes of the variables that hold a login to each cloud.
AWS = ("AWS_",)
GOOGLE_CLOUD = ("GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_")
AZURE = ("AZURE_",)
# Claude Code refuses to start where CLAUDECODE says that it is running already.
_WITHHELD = ("DRP_", "CLAUDECODE", "PWD", "OLDPWD")


def run_to_end(
    command: Sequence[str], text: str, folder: Path, variables: Mapping[str, str], seconds: float, stop: threading.Event
) -> ProcessResult:
    """Run a command on `text`. Raises ToolFailure or CallTimeoutError at a limit, and CancelledError on `stop`."""
    # Files, since a pipe blocks when the program does not read it, or when a grandchild keeps it open.
    with TemporaryFile() as stdin, TemporaryFile() as output, TemporaryFile() as errors:
        stdin.write(text.encode(errors="replace"))
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                command, stdin=stdin, stdout=output, stderr=errors, cwd=folder, env=variables, start_new_session=True
            )
        except OSError as error:
            raise ToolFailure(f"it could not be started ({error.strerror})") from None
        try:
            _watch(process, [output, errors], seconds, stop)
        finally:
            _kill_group(process)
        return ProcessResult(process.returncode, _text_of(output), _text_of(errors))


def _watch(process: subprocess.Popen[bytes], files: Sequence[IO[bytes]], seconds: float, stop: threading.Event) -> None:
    deadline = time.monotonic() + seconds
    while True:
        has_ended = process.poll() is not None
        if sum(os.fstat(file.fileno()).st_size for file in files) > MOST_BYTES:
            raise ToolFailure(f"it printed more than {MOST_BYTES / 1e6:g} MB")
        if has_ended:
            return
        if time.monotonic() > deadline:
            raise CallTimeoutError(seconds)
        if stop.wait(_POLL_SECONDS):
            raise CancelledError("The run was stopped. `drp resume` continues it.")


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    """Kill the process and its children. The tools are launchers, whose children can outlive a clean exit."""
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS raises the latter for a group of zombies
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MOST_BYTES).decode(errors="replace")


def environment_for(own: tuple[str, ...]) -> dict[str, str]:
    """Return the environment without its secrets, except those whose names have a prefix in `own`."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_WITHHELD) and (name.startswith(own) or not SECRET_NAME.search(name))
    }
