"""Finds the Chromium and PostgreSQL that the tests need. Run as a script, it fetches a missing one into .tools.

Nothing here needs root, and nothing is installed on the system.
"""

import os
import shlex
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Error, sync_playwright

from drp._errors import UsageError
from drp._settings import Settings
from drp._sources.ai.browser.window import _QUIET, check_browser

TOOLS = Path(__file__).resolve().parents[1] / ".tools"
CHROMIUM = TOOLS / "chromium"
POSTGRESQL = TOOLS / "postgresql"
LOG = TOOLS / "fetch.log"

# A system with no desktop may have no font but those that came with Chromium.
FONTS_CONF = """<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">unpacked/usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
"""


class FetchError(Exception):
    """Says in a few words why one way of fetching a program does not work here."""


def add_fetched_chromium_to_path() -> None:
    """Let drp find the fetched Chromium as it finds any other, in subprocesses too."""
    os.environ["PATH"] += f"{os.pathsep}{CHROMIUM / 'bin'}"


def find_chromium() -> str | None:
    try:
        return check_browser(Settings())
    except UsageError:
        return None


def find_postgresql() -> Path | None:
    """Return the folder that has initdb and pg_ctl: an installed one, or else the fetched one."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)  # Debian keeps these off the PATH
    folders = [*debian, *os.get_exec_path(), POSTGRESQL / "bin"]
    for folder in folders:
        # Homebrew's client package has an initdb too, but no server.
        if shutil.which("initdb", path=folder) and shutil.which("postgres", path=folder):
            return Path(folder)
    return None


def is_root_only(folder: Path) -> bool:
    """Return whether we are root and no other user can reach the folder. Root runs PostgreSQL as nobody."""
    return os.geteuid() == 0 and not all(parent.stat().st_mode & stat.S_IXOTH for parent in folder.parents)


def chromium_from_apt() -> None:
    # Ubuntu's chromium only installs a snap. Ubuntu has no chromium-common, so apt fails there before it downloads.
    unpack_debs(CHROMIUM, "chromium", "chromium-common")
    (CHROMIUM / "fonts.conf").write_text(FONTS_CONF)
    write_launcher(CHROMIUM, "usr/lib/chromium/chromium", 'export FONTCONFIG_FILE="$here/fonts.conf"')
    check_chromium_starts()


def chromium_from_playwright() -> None:
    os.environ["PLAYWRIGHT_BROWSERS_PATH"] = str(CHROMIUM)
    install = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
    run(install, "Playwright could not download it")
    with sync_playwright() as driver:
        program = driver.chromium.executable_path
    write_script(CHROMIUM / "bin" / "chromium", f'exec {shlex.quote(program)} "$@"')
    check_chromium_starts()


def check_chromium_starts() -> None:
    """Start Chromium as drp does, which is in its sandbox for everyone but root."""
    program = CHROMIUM / "bin" / "chromium"
    is_root = os.geteuid() == 0
    try:
        with sync_playwright() as driver:
            driver.chromium.launch(executable_path=program, args=_QUIET, chromium_sandbox=not is_root).new_page()
    except Error as error:
        with LOG.open("a") as log:
            print(error.message, file=log)
        if "sandboxing failed" in error.message or "No usable sandbox" in error.message:
            raise FetchError("this system allows a downloaded Chromium no sandbox") from None
        raise FetchError(f"the downloaded Chromium does not start (see {os.path.relpath(LOG)})") from None


def postgresql_from_apt() -> None:
    unpack_debs(POSTGRESQL, "postgresql")
    for name in ("initdb", "pg_ctl", "postgres"):
        write_launcher(POSTGRESQL, f"usr/lib/postgresql/*/bin/{name}")
    run([POSTGRESQL / "bin" / "postgres", "--version"], "apt's PostgreSQL does not start")


def postgresql_from_conda() -> None:
    conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if not conda:
        raise FetchError("there is no micromamba or conda")
    if is_root_only(POSTGRESQL):  # unlike apt's, conda's programs do not work from a copy
        raise FetchError("conda's PostgreSQL would run as nobody, who cannot enter this checkout")
    options = ["--yes", "--prefix", POSTGRESQL, "--override-channels", "--channel", "conda-forge"]
    run([conda, "create", *options, "postgresql"], f"{Path(conda).name} could not download it")


def unpack_debs(folder: Path, *packages: str) -> None:
    """Unpack the packages, and those of their dependencies that the system lacks, into folder/unpacked."""
    if not shutil.which("apt-get"):
        raise FetchError("there is no apt-get")
    folder.mkdir()
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        for name in ("lists", "archives"):
            Path(scratch, name, "partial").mkdir(parents=True)
        private = [f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}", "Debug::NoLocking=1"]
        apt = ["apt-get", "--yes", "-oAcquire::Retries=3", *(f"-o{option}" for option in private)]
        run([*apt, "update"], "apt could not read its package lists")
        run([*apt, "install", "--download-only", "--no-install-recommends", *packages], "apt could not download it")
        for deb in Path(scratch, "archives").glob("*.deb"):
            run(["dpkg", "--extract", deb, folder / "unpacked"], f"dpkg could not unpack {deb.name}")


def write_launcher(folder: Path, pattern: str, *exports: str) -> None:
    """Write a script in folder/bin that starts an unpacked program with the unpacked libraries.

    The script's paths are relative, so a copy of the folder works too.
    """
    unpacked = folder / "unpacked"
    program = next(unpacked.glob(pattern), None)
    if not program:
        raise FetchError(f"apt's packages have no {pattern}")
    libraries = [*unpacked.glob("**/lib/*-linux-gnu*"), *unpacked.glob("usr/lib/*/pulseaudio")]
    library_path = ":".join(f"$here/{library.relative_to(folder)}" for library in libraries)
    write_script(
        folder / "bin" / program.name,
        'here=$(cd "${0%/*}/.." && pwd)',
        f'export LD_LIBRARY_PATH="{library_path}"',
        *exports,
        f'exec "$here/{program.relative_to(folder)}" "$@"',
    )


def write_script(path: Path, *lines: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(["#!/bin/sh", *lines, ""]))
    path.chmod(0o755)


def run(command: list[str | Path], failure: str) -> None:
    """Run a command with its output in the log. Raise FetchError(failure) if it fails."""
    with LOG.open("a") as log:
        if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log).returncode:
            raise FetchError(f"{failure} (see {os.path.relpath(LOG)})")


def fetch(name: str, folder: Path, ways: list[Callable[[], None]], advice: str) -> bool:
    """Try each way until one works, and return whether one did. If none does, say why in one line."""
    print(f"Fetching {name} for the tests into {os.path.relpath(folder)}", flush=True)
    TOOLS.mkdir(exist_ok=True)
    shutil.rmtree(folder, ignore_errors=True)  # what a killed fetch left
    reasons = []
    for way in ways:
        try:
            way()
            return True
        except BaseException as error:  # also Ctrl-C, since the next run would take half a copy for a whole one
            shutil.rmtree(folder, ignore_errors=True)
            if not isinstance(error, FetchError):
                raise
            reasons.append(str(error))
    print(f"Cannot fetch {name}: {'; '.join(reasons)}. {advice}", file=sys.stderr)
    return False


def check_playwright_starts() -> None:
    """Exit if Playwright's driver does not start, as on a bare Linux that has no libatomic."""
    driver = subprocess.run([sys.executable, "-m", "playwright", "--version"], capture_output=True, text=True)
    if driver.returncode:
        reason = driver.stderr.strip().rpartition("\n")[2]
        sys.exit(f"Playwright does not start: {reason}. Install what it lacks (on a bare Debian, libatomic1).")


def main() -> int:
    check_playwright_starts()
    add_fetched_chromium_to_path()
    has_chromium = find_chromium() or fetch(
        "Chromium", CHROMIUM, [chromium_from_apt, chromium_from_playwright], "Install Chromium or Google Chrome."
    )
    has_postgresql = find_postgresql() or fetch(
        "PostgreSQL",
        POSTGRESQL,
        [postgresql_from_apt, postgresql_from_conda],
        "Install PostgreSQL's server, and put its initdb on the PATH.",
    )
    return 0 if has_chromium and has_postgresql else 1


if __name__ == "__main__":
    sys.exit(main())
