"""A spreadsheet's value as its number format shows it."""

import datetime
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext

_TOKEN = re.compile(r'"[^"]*"|\[[^\[\]]*\]|[\\_*].|general|am/pm|y+|m+|d+|h+|s+|[#0?][#0?,.]*(?:e[+-]0+)?|.', re.I)
_LONGEST_FORMAT = 255  # characters, as in Excel
_LOCAL_DATES = ("mm-dd-yy", "m/d/yy h:mm")  # shown in each reader's own order of day and month
_UNSUPPORTED = re.compile(r"\[[<>=]|[#0?]/")  # conditions and fractions
_DATE_CODES = {"yy": "%y", "mm": "%m", "mmm": "%b", "mmmm": "%B", "dd": "%d", "ddd": "%a", "dddd": "%A", "yyyy": "%Y"}


def format_value(value: object, number_format: str) -> str:
    pattern = number_format[:_LONGEST_FORMAT]
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _format_number(value, pattern)
    if isinstance(value, datetime.datetime):
        return _format_date(value, pattern)
    if isinstance(value, datetime.time):
        return _format_date(datetime.datetime.combine(datetime.date.min, value), pattern)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value.days < 0 else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in number_format else "")
    return str(value)


def _sections(number_format: str) -> list[list[str]]:
    """Return the tokens for positive numbers, then those for negative numbers and for zero if there are any."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]  # a currency, then its locale
    if token[0] in "[_*":
        return ""  # colours and padding
    return token.strip('"').removeprefix("\\")


def _format_number(value: float, number_format: str) -> str:
    general = f"{value:.15g}"  # the digits that a spreadsheet keeps
    if number_format in ("General", "@") or _UNSUPPORTED.search(number_format):
        return general
    sections = _sections(number_format)
    tokens = sections[2] if value == 0 and len(sections) > 2 else sections[0]
    sign = "-" if value < 0 else ""
    # A format that marks a loss only by its colour would lose the sign here.
    if value < 0 and len(sections) > 1 and any(_literal(token) in ("-", "(", "−") for token in sections[1]):
        tokens, sign = sections[1], ""
    number = abs(Decimal(general)) * 100 ** tokens.count("%")
    patterns = [token for token in tokens if token[0] in "#0?"]
    if len(patterns) > 1:
        return sign + _fill_digit_groups(number, tokens) if number == int(number) else general
    return sign + "".join(_format_token(number, token) for token in tokens)


def _format_token(number: Decimal, token: str) -> str:
    if token.lower() == "general":
        return f"{number:f}"
    if token[0] not in "#0?":
        return _literal(token)
    pattern, scientific, _ = token.upper().partition("E")
    digits = pattern.rstrip(",")
    whole, _, fraction = digits.partition(".")
    if scientific:
        return f"{float(number):.{len(fraction)}E}"
    if number == 0 and not digits.strip("?"):
        return ""
    number /= 1000 ** (len(pattern) - len(digits))
    with localcontext(rounding=ROUND_HALF_UP):
        shown = format(number, f"{',' if ',' in whole else ''}.{len(fraction)}f")
    before, _, after = shown.partition(".")
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    return f"{before.zfill(whole.count('0'))}.{after}".rstrip(".")


def _fill_digit_groups(number: Decimal, tokens: list[str]) -> str:
    """Fill a pattern such as 000-0000 from the right."""
    first = next(index for index, token in enumerate(tokens) if token[0] in "#0?")
    digits, shown = str(int(number)), ""
    for index, token in reversed(list(enumerate(tokens))):
        if token[0] in "#0?":
            cut = 0 if index == first else -len(token)
            digits, shown = digits[:cut], digits[cut:].zfill(token.count("0")) + shown
        else:
            shown = _literal(token) + shown
    return shown


def _format_date(moment: datetime.datetime, number_format: str) -> str:
    if number_format in _LOCAL_DATES:
        return moment.isoformat(" ", "minutes") if "h" in number_format else moment.date().isoformat()
    tokens = _sections(number_format)[0]
    codes = [token.lower() for token in tokens]
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in codes else moment.hour
    numbers = {"h": hour, "s": moment.second, "d": moment.day, "m": moment.month, "y": moment.year}
    parts = []
    for index, code in enumerate(codes):
        if code in ("m", "mm") and _is_minutes(codes, index):
            parts.append(str(moment.minute).zfill(len(code)))
        elif code in _DATE_CODES:
            parts.append(moment.strftime(_DATE_CODES[code]))
        elif code[0] in numbers:
            parts.append(str(numbers[code[0]]).zfill(len(code)))
        elif code == "am/pm":
            parts.append("AM" if moment.hour < 12 else "PM")
        elif code[0] == "0":
            parts.append(f"{moment.microsecond:06}"[: len(code)])
        else:
            parts.append(_literal(tokens[index]))
    return "".join(parts)


def _is_minutes(codes: list[str], index: int) -> bool:
    """Return whether an "m" means minutes, as it does after hours or before seconds. Otherwise it is the month."""
    before = "".join(code for code in codes[:index] if code.isalpha())
    after = "".join(code for code in codes[index + 1 :] if code.isalpha())
    return before.endswith("h") or after.startswith("s")
