"""Make text that looks the same be the same, without harming any script."""

import functools
import re
import unicodedata
from typing import Any

from anyascii import anyascii

_FOREIGN = re.compile(r"[^\D0-9]|[٫٬]")
_ARABIC_MARKS = {"٫": ".", "٬": ","}


@functools.cache
def pattern(source: str) -> Any:
    """Compile a pattern with Unicode properties; tables in plain ASCII never pay for the import."""
    import regex

    return regex.compile(source, regex.VERSION1)


def normalize(text: str) -> str:
    """Fold compatibility forms, Latin accents, digits and invisible characters. Case is kept.

    Parameters
    ----------
    text : str
        Any text.

    Returns
    -------
    str

    Examples
    --------
    >>> normalize("Ｃafé Łódź, Северный")
    'Cafe Lodz, Северный'
    """
    if text.isascii():
        return text
    # NFKC would spell ™ as letters and glue them to the word before.
    text = pattern(r"[\p{Default_Ignorable_Code_Point}™℠]").sub("", text)
    text = ascii_digits(unicodedata.normalize("NFKC", text))
    return str(pattern(r"[\p{Latin}&&\p{L}]\p{M}+|[\p{Latin}&&\p{L}--\p{ASCII}]").sub(_plain_letter, text))


def _plain_letter(found: Any) -> str:
    letter = found[0][0]
    return str(anyascii(letter) or letter)


def ascii_digits(text: str) -> str:
    """Write Arabic, Devanagari, Thai and other decimal digits as 0 to 9."""
    return _FOREIGN.sub(lambda found: _ARABIC_MARKS.get(found[0]) or str(unicodedata.decimal(found[0])), text)
