"""The question of `drp init` about a contact address."""

from drp._cli.console import say
from drp._cli.dialogue import at_terminal, prompt
from drp._errors import UsageError
from drp._settings import load_settings

_WHY = """Wikipedia allows 200 requests a minute with a contact address, and 10 without. Crossref also allows more.
The address goes in the User-Agent to every service and site that drp asks."""


def ask_for_contact(current: str | None) -> dict[str, str]:
    """Return the change to the settings, which is empty if the user skips the question."""
    say(_WHY)
    while reply := prompt(f"Which e-mail address should drp give? [{current or 'none'}]"):
        try:
            load_settings({"contact_email": reply})
        except UsageError:
            complaint = "That is not an e-mail address. Give one, or an empty line to skip."
            if not at_terminal():
                raise UsageError(complaint) from None
            say(complaint)
        else:
            return {"contact_email": reply}
    return {}
