import io
import json
import os
import pty
import re
import subprocess
import sys

import pytest
from excerpted import store_excerpts
from support import DRP, QUESTION, drp, drp_here

from drp._cli import run_command
from drp._cli.console import prepare_streams
from drp._cli.display import Display
from drp._records import Event
from drp._settings import load_settings
from drp._store import Store


def test_run_then_runs_then_show(vault):
    done = drp("run", QUESTION, "--vault", vault, "--sources", "vault", "--json")
    result = json.loads(done.stdout)
    assert done.returncode == 0
    assert "Layer 8 of 8" in done.stderr
    assert "q1 COMPLETE" in done.stderr
    assert "\x1b" not in done.stderr
    assert result["outcome"] in done.stderr and result["verdict"] not in done.stderr
    assert result.keys() >= {
        *"schema_version run_id verdict report path usage assumptions open_questions evaluation".split(),
        *"diagnostics answered sub_queries claims summary conflicts sources".split(),
    }
    assert result["claims"][0].keys() >= {"id", "sub_query", "text", "source_class", "check", "confidence", "citations"}
    assert result["diagnostics"]["vault"].keys() >= {"asked", "found", "failed"}
    run = result["run_id"]
    assert [row["run_id"] for row in json.loads(drp("runs", "--json").stdout)] == [run]
    assert drp("show", run).stdout == result["report"]
    for part, word in {
        "plan": "sub_queries",
        "gap-map": "missing",
        "evidence": "relevance",
        "citations": "location",
    }.items():
        assert word in json.dumps(json.loads(drp("show", run, part).stdout))
    times = [event["time"] for event in json.loads(drp("show", run, "events", "--json").stdout)]
    assert times == sorted(times)


@pytest.mark.slow
def test_a_parked_run_exits_3_and_takes_an_edited_plan(vault, tmp_path):
    parked = drp("run", QUESTION, "--vault", vault, "--review-plan", "--json")
    assert parked.returncode == 3
    run = json.loads(parked.stdout)["run_id"]
    plan = json.loads(drp("show", run, "plan").stdout)
    plan["sub_queries"][1]["text"] = "Why does frost form on a heat pump?"
    (tmp_path / "plan.json").write_text(json.dumps(plan), encoding="utf-16")
    result = json.loads(drp("resume", run, "--plan", tmp_path / "plan.json", "--json").stdout)
    assert any("Frost" in claim["text"] for claim in result["claims"] if claim["sub_query"] == "q2")


@pytest.mark.slow
def test_at_a_terminal_it_asks_and_shows_a_live_display(vault):
    ours, theirs = pty.openpty()
    command, env = [*DRP, "run", "sourdough", "--vault", vault], os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, env=env) as process:
        os.close(theirs)
        os.write(ours, b"its taste\njust go\n1\nWhy does sourdough rise slowly?\n\n")
        screen = b""
        with pytest.raises(OSError):  # the way that a terminal says it has closed
            while chunk := os.read(ours, 65536):
                screen += chunk
            raise OSError
        report = process.stdout.read().decode()
    os.close(ours)
    assert b"What do you want to find out about" in screen
    assert screen.count(b"The plan:") == 2
    assert b"\x1b[" in screen
    assert "## Executive Summary" in report and b"1. Why does sourdough rise slowly?" in screen


def test_search_at_a_terminal_has_colours_and_not_their_codes_as_text(vault, no_models, monkeypatch):
    (vault / "Odd.md").write_text("# Odd \x1b]0;title\x07\n\nA zeppelin \x1b[2J is slow.")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(sys, "stdout", screen := io.StringIO())
    monkeypatch.setattr(sys, "stderr", screen)
    screen.isatty, screen.reconfigure = lambda: True, lambda **_: None
    prepare_streams()
    with pytest.raises(SystemExit):
        run_command(["search", "zeppelin", "--vault", str(vault)])
    assert "\x1b[1;33mzeppelin\x1b[0m" in screen.getvalue()
    assert "\x1b[2J" not in screen.getvalue() and "\x1b]0;" not in screen.getvalue()


def test_a_terminal_gets_the_report_without_markup_or_apparatus(monkeypatch):
    with Store() as store:
        run = store_excerpts(store)
    assert " partly answered " in drp_here("runs").stdout
    monkeypatch.setattr(sys, "stdout", screen := io.StringIO())
    screen.isatty = lambda: True
    with pytest.raises(SystemExit):
        run_command(["show", run])
    text = re.sub(r"\x1b\[[\d;]*m", "", screen.getvalue())
    assert text.startswith("how do I get a deleted file back?\n") and f"drp export {run}" in text
    assert "  4. Copy it out:\n     cp -a ~/mnt/tax /home/jo\n       sync\n" in text and "│ Sync is not backup." in text
    assert not any(part in text for part in ("CONVERGED", "Self-Evaluation", "drp_run", "**", "[["))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "  ", "--vault", "{vault}"], "question is empty"),
        (["run", "Why?"], "No vault is set"),
        (["run", "Why?", "--vault", "{vault}/nowhere"], "does not exist"),
        (["run", "Why?", "--vault", "{vault}/Sourdough.md"], "is a file"),
        (["run", "Why?", "--vault", "{empty}"], "is empty"),
        (
            ["run", "Why?", "--vault", "{vault}", "--depth-cap", "11"],
            "--depth-cap is 11, but it must be a whole number from 1 to 10",
        ),
        (["run", "Why?", "--vault", "{vault}", "--subagent-cap", "0"], "--subagent-cap is 0"),
        (["run", "Why?", "--vault", "{vault}", "--caller", "boss"], "user, project-agent or tmf"),
        (["run", "Why?", "--vault", "{vault}", "--sources", "vault,moon"], "--sources is 'vault,moon'"),
        (["run", "Why?", "--vault", "{vault}", "--model", "oracle"], "--model is 'oracle'"),
        (["run", "Why?", "--vault", "{vault}", "--since", "soon"], "must be a date"),
        (
            ["run", "Why?", "--vault", "{vault}", "--since", "2025", "--until", "2024-02"],
            "later than --until 2024-02-29",
        ),
        (["resume", "nothing"], "There is no run 'nothing'"),
        (["show", "x", "entrails"], "Choose from"),
    ],
)
def test_bad_input_gets_one_clear_message(vault, tmp_path, arguments, message):
    (tmp_path / "empty").mkdir()
    done = drp_here(*(argument.format(vault=vault, empty=tmp_path / "empty") for argument in arguments))
    assert (done.returncode, done.stdout) == (2, "")
    [line] = done.stderr.splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("depht_cap = 2", "Did you mean depth_cap?"),
        ("depth_cap = [", "TOML"),
        ("[weights]\nraw = -1", "a weight above 0"),
    ],
)
def test_a_bad_settings_file_is_named(no_models, vault, home, content, message):
    home.mkdir()
    (home / "settings.toml").write_text(content)
    for done in (drp_here("run", QUESTION, "--vault", vault), drp_here("doctor")):
        assert done.returncode == 2
        assert message in done.stderr + done.stdout
        assert "settings.toml" in done.stderr + done.stdout


def test_doctor_aligns_its_columns(no_models, monkeypatch):
    monkeypatch.setenv("DRP_MULTILINGUAL_EMBEDDER", "nobody/not-in-the-cache")
    rows = [re.match(r"\S+ +(\S+) +", line) for line in drp_here("doctor").stdout.splitlines()]
    assert {"conflict_model", "multilingual_embedder"} < {row[1] for row in rows}
    assert len({row.end() for row in rows}) == 1


def test_flags_beat_variables_which_beat_the_file(home, monkeypatch):
    home.mkdir()
    (home / "settings.toml").write_text("depth_cap = 1\nsubagent_cap = 1\nmax_words = 100\n[weights]\nraw = 0.1")
    monkeypatch.setenv("DRP_DEPTH_CAP", "2")
    monkeypatch.setenv("DRP_SUBAGENT_CAP", "2")
    settings = load_settings({"depth_cap": 3})
    assert (settings.depth_cap, settings.subagent_cap, settings.max_words) == (3, 2, 100)
    assert (settings.weights["raw"], settings.weights["working"]) == (0.1, 1)


def test_init_asks_for_a_contact_unless_the_notes_are_the_only_source(vault, home):
    assert "e-mail address" not in drp("init", stdin=f"{vault}\n\n\ny\nn\n").stderr
    assert drp("init", stdin=f"{vault}\n\n\nn\nme@example.org\nn\n").returncode == 0
    assert load_settings().contact_email == "me@example.org"


def test_init_says_how_much_each_next_step_downloads(vault, monkeypatch):
    advice = drp_here("init", "--vault", vault).stdout
    assert "drp index downloads about 490 MB" in advice and "a first report downloads 115 MB" in advice
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{vault}\n\n\ny\nn\n"))
    assert "It downloads two models (115 MB)" in drp_here("init").stderr


def test_init_offers_the_models_and_prompts_can_be_copied(vault, home):
    done = drp("init", stdin=f"{vault}\n\nollama:small\n")
    assert "to Ollama on this machine" in done.stderr
    assert 'model = "ollama:small"' in (home / "settings.toml").read_text()
    assert "must be extractive" in drp("init", "--vault", vault, "--model", "gpt").stderr
    assert drp("prompts", "write").stdout.strip() == str(home / "prompts" / "draft.md")
    assert (home / "prompts" / "draft.md").read_text().startswith("You are an analyst")


@pytest.mark.slow
def test_init_then_doctor_then_index(vault, home):
    home.mkdir()
    (home / "settings.toml").write_text("# mine\ndepth_cap = 2\n")
    (vault / "torn.pdf").write_bytes(b"%PDF")
    assert drp("init", stdin=f"{vault}\nReports\n").returncode == 0
    assert (load_settings().vault, str(load_settings().report_folder)) == (vault, "Reports")
    assert "# mine\ndepth_cap = 2" in (home / "settings.toml").read_text()
    assert "`drp index` does it" in drp("doctor").stdout
    indexed = drp("index")
    assert "torn.pdf: the PDF is damaged" in indexed.stdout
    assert "Reading notes" in indexed.stderr
    doctor = drp("doctor")
    assert doctor.returncode == 0
    assert "problem" not in doctor.stdout


def test_help_imports_no_heavy_library():
    heavy = "{'numpy', 'pydantic', 'sqlalchemy', 'onnxruntime', 'tantivy'}"
    script = f"import sys, drp._cli; print({heavy} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_the_version_and_shell_completion(monkeypatch):
    assert re.fullmatch(r"drp \d+\.\d+\.\d+\n", drp("--version").stdout)
    for name, value in {"_DRP_COMPLETE": "complete_bash", "COMP_WORDS": "drp map --ne", "COMP_CWORD": "2"}.items():
        monkeypatch.setenv(name, value)
    assert drp().stdout.split() == ["--nexus", "--nexus-only"]


@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_no_color_is_honoured(monkeypatch, no_color, has_colour):
    for name, value in {"NO_COLOR": no_color, "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    screen.isatty = lambda: True
    with Display() as display:
        data = {"sub_queries": {"q1": "Why?"}, "coverage": {"q1": "COMPLETE"}}
        display.show(Event(run_id="1", time="2026-01-01T00:00:00Z", kind="inquired", layer=0, message="", data=data))
    assert "COMPLETE" in screen.getvalue() and bool(re.search(r"\x1b\[3\dm", screen.getvalue())) == has_colour
