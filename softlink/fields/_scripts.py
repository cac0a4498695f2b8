"""Words in other scripts than the Latin one, and the many ways to romanise them."""

import functools
import re
import unicodedata
from typing import NamedTuple

from anyascii import anyascii

from .._core.tokens import not_ascii

LATIN = "LATIN"
_KANA = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK", "IDEOGRAPHIC": "CJK"}
# Other scripts leave out vowels, or romanisations disagree on them, so only their consonants count.
_WITH_VOWELS = frozenset({"CYRILLIC", "GREEK", "ARMENIAN", "GEORGIAN", "CJK", "HANGUL"})
_UNSPACED = frozenset({"CJK", "THAI", "LAO", "KHMER", "MYANMAR"})  # Their words are overlapping pairs of letters.
_MOST_JOINED = 3  # So many neighbouring words or syllables may be one word in the other script.
# Each sound, and the spellings that English, French, German and scholarly habits give it.
_SOUNDS = {
    "s": "t?s?c?h?ch|[sz]h|t[sz]|[cs]z|z|c(?=[eiy]|$)", "h": "kh", "k": "ck|[cq]", "ks": "x", "t": "th", "v": "ph|[fw]",
    "e": "[iyj][eo]", "u": "[iyj]?o?u", "a": "[iyj]a", "i": "[yj]",
}  # fmt: skip
_SPELLING = re.compile("|".join(f"({spellings})" for spellings in _SOUNDS.values()))
_DOUBLED = re.compile(r"(.)\1+")
_CONSONANTS = str.maketrans("bdg", "ptk", "aeiouv")
_SYLLABLE = re.compile(r"[A-Z]+[a-z]*|[a-z]+|\d+")
_NOT_SPELLED = re.compile(r"[^\w ]")
_FOREIGN_LETTER = re.compile(r"[^\W\d\0-\u036f]")
_ALEF = "ا"
_CONSONANT_RUN = re.compile(r"([^aeiouv])\1*")
# A script that leaves out vowels still writes the long ones. Another spelling of the word then has one of these.
_LONG_VOWELS = {"i": "ie", "u": "uov", "v": "uov", "a": "aeiou"}
_has_latin = re.compile("[a-z]").search


@functools.lru_cache(2**16)
def script_of(value: str) -> str:
    """Name the script of a value's first letter that is not Latin. A lone Greek letter is only a symbol."""
    if value.isascii():
        return LATIN
    scripts = [unicodedata.name(letter, LATIN).partition(" ")[0] for letter in _FOREIGN_LETTER.findall(value)[:2]]
    return LATIN if scripts in ([], ["GREEK"]) else _KANA.get(scripts[0], scripts[0])


def scripts_among(values: list[str]) -> frozenset[str]:
    """Return the scripts in which the values of one table are written."""
    has_latin = any(map(_has_latin, filter(str.isascii, values)))
    return frozenset(script_of(values[at]) for at in not_ascii(values)).union([LATIN] * has_latin)


def romanised(value: str) -> str:
    """Write canonical words in Latin letters."""
    if value.isascii():
        return value
    words = value.split()
    if script_of(value) in _UNSPACED:
        for at in reversed(range(1, len(words))):
            if not words[at].isascii() and words[at][0] == words[at - 1][-1]:
                words[at - 1 : at + 1] = [words[at - 1] + words[at][1:]]
    spelled = (word if word.isascii() else _syllables(word) for word in words)
    return " ".join(filter(None, spelled))


@functools.lru_cache(2**16)
def _syllables(word: str) -> str:
    return " ".join(_SYLLABLE.findall(_NOT_SPELLED.sub("", anyascii(word.replace(_ALEF, "a"))))).lower()


@functools.lru_cache(2**16)
def sound_of(word: str, with_vowels: bool) -> str:
    """Return what the romanisations of a word have in common, in the manner of Soundex."""
    sounds = list(_SOUNDS)
    sound = _DOUBLED.sub(r"\1", _SPELLING.sub(lambda found: sounds[(found.lastindex or 0) - 1], word))
    return sound if with_vowels else _DOUBLED.sub(r"\1", sound.translate(_CONSONANTS)).removesuffix("h")


@functools.lru_cache(2**16)
def sound_keys(word: str) -> list[str]:
    """Return the keys by which a romanised word is found among those from any script."""
    sounds = (sound_of(word, with_vowels) for with_vowels in (True, False))
    return sorted({sound for sound in sounds if len(sound) > 1 and word.isalpha()})


class _Runs(NamedTuple):
    """The romanised words of a value, and where each run of them starts and ends, by its sound."""

    words: list[str]
    by_sound: dict[str, tuple[int, int]]


@functools.lru_cache(2**16)
def _runs(value: str, with_vowels: bool) -> _Runs:
    words, by_sound = romanised(value).split(), {}
    for length in range(_MOST_JOINED, 0, -1):  # The shortest run with a sound stands for it.
        for start in range(len(words) - length + 1):
            spelled = "".join(words[start : start + length])
            if spelled.isalpha() and len(sound := sound_of(spelled, with_vowels)) > 1:
                by_sound[sound] = start, start + length
    return _Runs(words, by_sound)


def in_common_script(mine: str, theirs: str) -> tuple[str, str]:
    """Romanise two values of different scripts. A word that sounds as one of the other value is spelled as there."""
    scripts = script_of(mine), script_of(theirs)
    if scripts[0] == scripts[1] or not (mine and theirs):
        return mine, theirs
    with_vowels = _WITH_VOWELS.issuperset(set(scripts) - {LATIN})
    a, b = _runs(mine, with_vowels), _runs(theirs, with_vowels)
    checks_vowels = LATIN in scripts and not with_vowels
    if scripts[0] == LATIN or (scripts[1] != LATIN and scripts[0] < scripts[1]):
        return " ".join(a.words), _respelled(b, a, checks_vowels)
    return _respelled(a, b, checks_vowels), " ".join(b.words)


def _respelled(value: _Runs, model: _Runs, checks_vowels: bool) -> str:
    words, taken = list(value.words), set[int]()
    for sound in sorted(value.by_sound.keys() & model.by_sound.keys(), key=lambda sound: (-len(sound), sound)):
        (start, end), spelled = value.by_sound[sound], model.words[slice(*model.by_sound[sound])]
        if checks_vowels and not _has_vowels("".join(spelled), of="".join(value.words[start:end])):
            continue
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            words[start:end] = [" ".join(spelled), *[""] * (end - start - 1)]
    return " ".join(filter(None, words))


def _has_vowels(latin: str, of: str) -> bool:
    """Whether, between the same consonants, a Latin word has a vowel for each one that the other's script wrote."""
    theirs, mine = (_CONSONANT_RUN.split(sound_of(word, with_vowels=True))[::2] for word in (of, latin))
    gaps = zip(theirs[:-1], mine, strict=False)  # Languages end their words in their own ways.
    return all(not set(own).isdisjoint(_LONG_VOWELS.get(written[0], own)) for written, own in gaps if written)
