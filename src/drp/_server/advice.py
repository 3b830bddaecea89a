"""Rewords the fix in a message for someone who is in a browser, and has no command line at hand."""

import re

_REWORDINGS = {
    r"`drp runs` lists their ids": "The Runs page lists them all",
    r"`drp resume[^`]*` continues it": "Resume, on its page, continues it",
    r"`drp show [^`]*` prints it": "Export downloads it",
    r"in quotes, as in: drp run ": "such as ",
    r"(?<=: )drp run (?=\")": "",
    r", or pass --vault with another folder": "",
    r"Pass --vault with your folder of notes[^.]*": "The folder of notes is chosen when the server is started",
    r"Use `drp (?:resume|ask)`": "Ask its question anew here, or go on where it was started",
    r"Use the command line for it": "Send it in smaller parts",
    r"/docs lists what this server has": "Check the address",
    r" /docs describes the API, which takes JSON": " Correct that, and try again",
}


def for_browser(message: str) -> str:
    for pattern, wording in _REWORDINGS.items():
        message = re.sub(pattern, wording, message)
    return message
