"""Installs drp as a user would, from a wheel and from git, and uses it from outside the checkout.

python benchmarks/packaging_check.py [wheel] [git]

It takes what is committed, with the newest releases of its dependencies and no extras. Only installing uses the
network: the models have to be in the cache already.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
QUESTION = "Why does sourdough rise slowly?"


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def install(way, folder):
    """Install drp into a new virtual environment, from a "wheel" or from "git", and return its program."""
    run(sys.executable, "-m", "venv", folder / "venv")
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip = programs / "pip"
    if way == "wheel":
        run(pip, "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, CHECKOUT)
        requirement = next(folder.glob("*.whl"))
    else:
        commit = run("git", "rev-parse", "HEAD", cwd=CHECKOUT).strip()
        requirement = f"git+{CHECKOUT.as_uri()}@{commit}"
    run(pip, "install", "--quiet", requirement)
    packages = run(pip, "freeze").splitlines()
    size = sum(path.lstat().st_size for path in (folder / "venv").rglob("*"))
    print(f"{way}, Python {sys.version.split()[0]}: {len(packages)} packages, {size / 1e6:.0f} MB")
    return programs / "drp"


def use(drp, folder):
    """Check that a run, its exports, the web app and the MCP server work with the installed drp."""
    vault = shutil.copytree(CHECKOUT / "tests" / "vault", folder / "vault")
    variables = {
        "DRP_HOME": str(folder / "home"),
        "DRP_VAULT": str(vault),
        "DRP_SOURCES": "vault",
        "HF_HUB_OFFLINE": "1",
    }
    there = {"cwd": folder, "env": os.environ | variables | {"PYTHONPATH": ""}}
    result = json.loads(run(drp, "run", QUESTION, "--json", **there))
    assert result["answered"] and not any("unavailable" in caveat for caveat in result["caveats"])
    for format in ("html", "docx", "bundle"):
        run(drp, "export", result["run_id"], "--format", format, **there)
    refusal = subprocess.run(
        [drp, "export", result["run_id"], "--format", "pdf"], capture_output=True, text=True, **there
    )
    assert "pip install 'drp[pdf]'" in refusal.stderr
    with subprocess.Popen(
        [drp, "serve", "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True, **there
    ) as server:
        try:
            url = server.stdout.readline().strip()
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for path in ("/", f"/runs/{result['run_id']}", "/docs", "/static/app.js", "/static/report/report.css"):
                assert direct.open(urllib.request.Request(url + path, headers={"Accept": "text/html"})).read()
        finally:
            server.terminate()
    assert "plan" in run(drp, "prompts", **there)
    assert not run(drp, "mcp", input="", **there)
    print(f"{run(drp, '--version').strip()}: a run, its exports, the web app and the MCP server work")


if __name__ == "__main__":
    for way in sys.argv[1:] or ["wheel", "git"]:
        with tempfile.TemporaryDirectory() as scratch:
            use(install(way, Path(scratch)), Path(scratch))
