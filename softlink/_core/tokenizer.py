"""Split text into tokens."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from .checks import check_flag, check_integer
from .normalize import normalize, pattern

_ASCII_GAPS = bytes(code if chr(code).isalnum() else 32 for code in range(256))
_UNSPACED = r"[[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}]]"
_WORD = rf"({_UNSPACED}+)|([[\p{{L}}\p{{N}}]--{_UNSPACED}][[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]*)"


def _words(text: str) -> list[str]:
    words = []
    for unspaced, word in pattern(_WORD).findall(text):
        # With no spaces to go by, overlapping pairs of characters stand in for words.
        pairs = [a + b for a, b in pairwise(pattern(r"\X").findall(unspaced))] if unspaced else []
        words += pairs or [unspaced or word]
    return words


@dataclass(frozen=True)
class Tokenizer:
    """How text becomes tokens: by default, its case-folded runs of letters and digits.

    Parameters
    ----------
    lowercase : bool, default True
        Fold case. False keeps it.
    ngrams : int, default 1
        Also make a token of each run of up to this many words, so that word order counts.
    normalizer : callable or None, default `normalize`
        Applied to the text first. None switches it off.
    split : callable, optional
        Your own way to cut the normalised text into words.

    Examples
    --------
    >>> Tokenizer()("Café Müller, 青山茶館")
    ['cafe', 'muller', '青山', '山茶', '茶館']
    >>> Tokenizer(lowercase=False, ngrams=2)("Oak Mill")
    ['Oak', 'Mill', 'Oak Mill']
    """

    lowercase: bool = True
    ngrams: int = 1
    normalizer: Callable[[str], str] | None = normalize
    split: Callable[[str], Iterable[str]] | None = None

    def __post_init__(self) -> None:
        check_flag("lowercase", self.lowercase)
        check_integer("ngrams", self.ngrams)
        for argument, value in (("normalizer", self.normalizer), ("split", self.split)):
            if value is not None and not callable(value):
                raise TypeError(f"{argument}={value!r} must be a function of one string, or None.")

    @cached_property
    def _is_usual(self) -> bool:
        return self == Tokenizer()

    def __call__(self, text: str) -> list[str]:
        if self._is_usual and text.isascii():  # The same as below, in a third of the time.
            return text.lower().encode().translate(_ASCII_GAPS).decode().split()
        if not text:
            return []
        if self.normalizer:
            text = self.normalizer(text)
        if self.lowercase:
            text = text.casefold()
        words = [word for word in self.split(text) if word.strip()] if self.split else _words(text)
        if self.ngrams == 1:
            return words
        runs = range(1, self.ngrams + 1)
        return [" ".join(words[at : at + n]) for n in runs for at in range(len(words) - n + 1)]
