"""The digits of every script."""

import re
import unicodedata

_FOREIGN = re.compile(r"[^\D0-9]|[٫٬]")
_ARABIC_MARKS = {"٫": ".", "٬": ","}


def ascii_digits(text: str) -> str:
    """Write Arabic, Devanagari, Thai and other decimal digits as 0 to 9."""
    return _FOREIGN.sub(lambda found: _ARABIC_MARKS.get(found[0]) or str(unicodedata.decimal(found[0])), text)
