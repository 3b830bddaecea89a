"""An outside AI that can be asked a question."""

from collections.abc import Callable

from drp._records import Record


class Answer(Record):
    text: str
    urls: list[str] = []  # those that it cited or searched, beside any in the text


Consultant = Callable[[str], Answer]  # raises SourceError
