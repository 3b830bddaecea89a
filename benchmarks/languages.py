"""Questions and notes in German, Spanish, Chinese and Japanese. The labels are model-labelled.

    python benchmarks/languages.py

Whole runs on the part "test". calibrate_relevance.py fits on the part "fit", which asks about other notes.
Each language's four notes are put among the English notes of tests/vault.
"""

import json
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import drp

HERE = Path(__file__).parent
ENGLISH_VAULT = HERE.parent / "tests" / "vault"
LANGUAGES = ("de", "es", "zh", "ja")
WORDINGS = {"same language": "question", "asked in English": "in_english", "no model": "question"}


def prepared(language: str, folder: Path) -> tuple[Path, list[dict[str, str]]]:
    data = json.loads((HERE / "language_notes" / f"{language}.json").read_text(encoding="utf-8"))
    vault = Path(shutil.copytree(ENGLISH_VAULT, folder / language))
    for title, text in data["notes"].items():
        (vault / f"{title}.md").write_text(text, encoding="utf-8")
    return vault, data["questions"]


def asked_of_english_notes() -> list[dict[str, str]]:
    return json.loads((HERE / "language_notes" / "on_english.json").read_text(encoding="utf-8"))


def tally(vault: Path, cases: list[dict[str, str]], wording: str) -> str:
    counts: Counter[str] = Counter()
    for case in cases:
        result = drp.research(case[wording], vault=vault, sources=["vault"], persist=False)
        said = {claim.id: claim.text for claim in result.claims}
        if answer := case["answer"]:
            counts["answerable"] += 1
            counts["found"] += any(answer in said[claim] for claim in result.summary)
            counts["first"] += any(answer in said[claim] for claim in result.summary[:1])
        else:
            counts["unanswerable"] += 1
            counts["refused"] += not result.answered
    found = f"found {counts['found']}/{counts['answerable']}, first {counts['first']}"
    return f"{found}, refused {counts['refused']}/{counts['unanswerable']}"


def main(folder: Path) -> None:
    sets = {language: prepared(language, folder) for language in LANGUAGES}
    for language in LANGUAGES:
        print("on English notes", language, tally(ENGLISH_VAULT, asked_of_english_notes(), language))
    for case, wording in WORDINGS.items():
        if case == "no model":
            os.environ["DRP_MULTILINGUAL_EMBEDDER"] = str(folder)  # a folder with no model in it
        for language, (vault, cases) in sets.items():
            print(case, language, tally(vault, [each for each in cases if each["part"] == "test"], wording))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DRP_HOME"] = str(Path(scratch, "home"))
        main(Path(scratch))
