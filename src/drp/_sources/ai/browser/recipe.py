"""How to use one chat site: its address, and the selectors of a few of its elements."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from drp._decoding import read_toml
from drp._errors import UsageError


class Recipe(BaseModel):
    """A recipe file. Each field's description finishes the sentence "it must be ..." in an error message."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: Path
    url: str = Field(pattern=r"^https?://[^\s/@]+(/\S*)?$", description="the http(s) address of a new chat")
    prompt: str = Field(min_length=1, description="the selector of the box to type in")
    answer: str = Field(min_length=1, description="the selector of an answer")
    send: str = Field("", description="the selector of the button that sends")
    busy: str = Field("", description="the selector of something that shows only while an answer is written")
    links: str = Field("", description="the selector of links to sources outside the answer")
    logged_out: str = Field("", description="the selector of something that shows only when logged out")
    quiet_seconds: float = Field(3, gt=0, le=120, description="a number of seconds above 0 and up to 120")
    show_window: bool = Field(False, description="true or false")

    @property
    def name(self) -> str:
        return name_of(self.path)


def name_of(path: Path) -> str:
    return f"browser:{path.stem.lower()}"


def read_recipe(path: Path) -> Recipe:
    try:
        return Recipe.model_validate(read_toml(path, "The recipe") | {"path": path})
    except ValidationError as error:
        raise UsageError(_explain(path, error)) from None


def _explain(path: Path, error: ValidationError) -> str:
    keys = {name: field.description for name, field in Recipe.model_fields.items() if field.description}
    wrong = [str(problem["loc"][0]) for problem in error.errors()]
    if unknown := [key for key in wrong if key not in keys]:
        return f"The recipe {path} has the unknown key {unknown[0]}. The keys are: {', '.join(keys)}."
    return f"In the recipe {path}, {wrong[0]} must be {keys[wrong[0]]}."
