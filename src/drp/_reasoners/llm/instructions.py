"""The instructions that models get. A file of the same name in the user's own folder takes the place of one."""

from pathlib import Path

from drp._decoding import read_file
from drp._errors import UsageError
from drp._settings import home
from drp._text.words import composed
from drp._verify.drafts import RULES

BUILT_IN = Path(__file__).with_name("prompts")
# Prompts of 0.2, whose replies had other forms, and the prompt that does the work of each.
RETIRED = {
    "read": "research",
    "follow_up": "research",
    "review_coverage": "research",
    "write": "draft",
    "rewrite": "repair",
    "review_report": "review",
}


def own_folder() -> Path:
    return home() / "prompts"


def load_instructions() -> dict[str, str]:
    found = {path.stem: path.read_text(encoding="utf-8").strip() for path in sorted(BUILT_IN.glob("*.md"))}
    for path in own_folder().glob("[!.]*.[mM][dD]"):
        if path.stem in RETIRED:
            continue
        if path.stem not in found:
            names = ", ".join(f"{name}.md" for name in found)
            raise UsageError(f"{path} overrides no prompt. The prompts are: {names}.")
        found[path.stem] = composed(read_file(path, "The prompt", "Correct or delete it.")).strip()
        if not found[path.stem]:
            raise UsageError(f"The prompt {path} is empty. Write it, or delete it to use drp's own.")
    return {name: text.replace("{rules}", RULES) for name, text in found.items()}


def unused_overrides() -> list[Path]:
    return [path for path in sorted(own_folder().glob("*.md")) if path.stem in RETIRED]
