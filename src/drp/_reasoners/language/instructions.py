"""The instructions that models get. A file of the same name in the user's own folder takes the place of one."""

from pathlib import Path

from drp._documents import decode
from drp._errors import UnreadableError, UsageError
from drp._settings import home

BUILT_IN = Path(__file__).with_name("prompts")


def own_folder() -> Path:
    return home() / "prompts"


def load_instructions() -> dict[str, str]:
    found = {path.stem: path.read_text(encoding="utf-8").strip() for path in sorted(BUILT_IN.glob("*.md"))}
    for path in own_folder().glob("[!.]*.md"):
        if path.stem not in found:
            raise UsageError(
                f"{path} overrides no prompt. The prompts are: {', '.join(f'{name}.md' for name in found)}."
            )
        try:
            found[path.stem] = decode(path.read_bytes()).strip()
        except (OSError, UnreadableError) as error:
            raise UsageError(f"The prompt {path} cannot be read: {error}. Correct or delete it.") from error
    return found
