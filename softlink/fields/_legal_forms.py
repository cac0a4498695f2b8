"""The legal forms of companies, long, short, dotted or cut off."""

import functools
import re

from .._core.normalize import normalize
from ._words import split_words

# Each short form and what else is written for it. Of forms that start alike, a cut-off one is the first listed.
_FORMS = {
    # English
    "ltd": "limited, ld, lmtd",
    "co": "company, compagnie, compania, companhia, cie, cia, coy, cpy",
    "corp": "corporation, corpn, corporacion",
    "inc": "incorporated",
    "llc": "limited liability company, limited liability co, ltd liability company, ltd liability co, ltd liab co, "
    "limited liability corporation",
    "llp": "limited liability partnership",
    "lllp": "limited liability limited partnership",
    "lp": "limited partnership, ltd partnership",
    "plc": "public limited company, public limited co, public ltd company, public ltd co",
    "pllc": "professional limited liability company",
    "pc": "professional corporation",
    "pvt ltd": "private limited, private ltd",
    "pty ltd": "proprietary limited, proprietary ltd",
    "cic": "community interest company",
    "dac": "designated activity company",
    "ulc": "unlimited company, unlimited liability company",
    "jsc": "joint stock company, joint stock co",
    "ojsc": "open joint stock company",
    "cjsc": "closed joint stock company",
    "pjsc": "public joint stock company",
    # German
    "gmbh": "gesellschaft mit beschränkter haftung, gesellschaft mit beschraenkter haftung, gesellschaft mbh, "
    "gesellschaft m b h, ges mbh, ges m b h, gesmbh, mbh, mit beschränkter haftung",
    "ag": "aktiengesellschaft, aktien gesellschaft",
    "kg": "kommanditgesellschaft",
    "kgaa": "kommanditgesellschaft auf aktien",
    "ohg": "offene handelsgesellschaft",
    "gbr": "gesellschaft bürgerlichen rechts",
    "ug": "unternehmergesellschaft",
    "ev": "eingetragener verein",
    "eg": "eingetragene genossenschaft",
    "se": "societas europaea, société européenne",
    # French, Spanish, Portuguese, Italian
    "sa": "société anonyme, sociedad anónima, sociedade anônima, spółka akcyjna",
    "sarl": "société à responsabilité limitée, s à rl",
    "sas": "société par actions simplifiée, sociedad por acciones simplificada, società in accomandita semplice",
    "eurl": "entreprise unipersonnelle à responsabilité limitée",
    "snc": "société en nom collectif, società in nome collettivo",
    "sl": "sociedad limitada",
    "srl": "società a responsabilità limitata, sociedad de responsabilidad limitada, s de rl, s de r l",
    "spa": "società per azioni",
    "sa cv": "sociedad anónima de capital variable, sa de cv, s a de c v",
    "ltda": "limitada, sociedade limitada, lda",
    # Dutch and Nordic
    "bv": "besloten vennootschap, besloten vennootschap met beperkte aansprakelijkheid",
    "nv": "naamloze vennootschap",
    "vof": "vennootschap onder firma",
    "ab": "aktiebolag, aktiebolaget",
    "as": "aktieselskab, aksjeselskap, akciová společnost, anonim şirketi",
    "asa": "allmennaksjeselskap",
    "aps": "anpartsselskab",
    "oy": "osakeyhtiö",
    "oyj": "julkinen osakeyhtiö",
    # Central and Eastern Europe
    "spzoo": "spółka z ograniczoną odpowiedzialnością, sp z o o, sp z oo, sp zoo, spółka z o o",
    "sro": "společnost s ručením omezeným, spol s r o",
    "kft": "korlátolt felelősségű társaság",
    "ltd sti": "limited şirketi",
    "ooo": "ооо, общество с ограниченной ответственностью, obshchestvo s ogranichennoy otvetstvennostyu",
    "ao": "ао, акционерное общество",
    "oao": "оао, открытое акционерное общество",
    "zao": "зао, закрытое акционерное общество",
    "pao": "пао, публичное акционерное общество",
    # Asia
    "kk": "kabushiki kaisha, kabushiki gaisha, kabushikigaisha",
    "sdn": "sendirian",
    "bhd": "berhad",
}
_SHORT_ONLY = "pte bvba sprl sasu slu doo zrt nyrt gk yk fze tbk"
LEGAL_WORDS = frozenset(" ".join([*_FORMS, _SHORT_ONLY]).split())
# Two letters may as well be a state or a unit, and these are words too.
SURE_LEGAL_WORDS = frozenset(word for word in LEGAL_WORDS if len(word) > 2) - {"spa", "asa", "sas", "pao", "zao"}

# In scripts without spaces a form is part of a word.
_UNSPACED = {
    "kk": "株式会社|株式會社|\\(株\\)|주식회사|\\(주\\)",
    "yk": "有限会社|\\(有\\)|유한회사",
    "gk": "合同会社",
    "co ltd": "股份有限公司|有限责任公司|有限責任公司|有限公司",
}
_UNSPACED_FORM = re.compile("|".join(f"({forms})" for forms in _UNSPACED.values()))
_SHORTEST_CUT = 4


@functools.cache
def _phrases() -> dict[str, list[tuple[list[str], str]]]:
    """Return, by their first word and longest first, the words of each form and its short form."""
    phrases = [(split_words(long), short) for short, longs in _FORMS.items() for long in longs.split(",")]
    phrases += [(list(word), word) for word in sorted(LEGAL_WORDS)]  # As in "L.L.C."
    by_first: dict[str, list[tuple[list[str], str]]] = {}
    for words, short in sorted(phrases, key=lambda phrase: -len(phrase[0])):
        by_first.setdefault(words[0], []).append((words, short))
    return by_first


@functools.cache
def _cut_off() -> dict[str, list[tuple[list[str], str]]]:
    """Return, by their last word and longest first, the ways in which a form can be cut off, and its short form."""
    cuts: dict[tuple[str, ...], str] = {}
    longs = [(" ".join(split_words(long)), short) for short, longs in _FORMS.items() for long in longs.split(",")]
    for long, short in longs:
        # The first word of a longer form, such as "public", may be just a word.
        shortest = long.index(" ") + 3 if " " in long else _SHORTEST_CUT
        for end in range(shortest, len(long)):
            cuts.setdefault(tuple(long[:end].split()), short)
    whole = {long for long, _ in longs} | LEGAL_WORDS
    by_last: dict[str, list[tuple[list[str], str]]] = {}
    for words in sorted(cuts, key=len, reverse=True):
        if " ".join(words) not in whole:
            by_last.setdefault(words[-1], []).append((list(words), cuts[words]))
    return by_last


@functools.cache
def telltale_words() -> frozenset[str]:
    """Return the longest word of each long, dotted or cut-off form. A name with none of them needs no shortening."""
    return frozenset(
        max(words, key=len) for forms in (*_phrases().values(), *_cut_off().values()) for words, _ in forms
    )


def words_with_short_forms(text: str) -> list[str]:
    """Return the words of a company's name, with each legal form as its short form."""
    if not text.isascii():
        text = _UNSPACED_FORM.sub(lambda found: f" {list(_UNSPACED)[(found.lastindex or 1) - 1]} ", normalize(text))
    words = split_words(text)
    if telltale_words().isdisjoint(words):
        return words
    for cut, short in _cut_off().get(words[-1], ()):
        if len(words) > len(cut) and words[-len(cut) :] == cut:
            words[-len(cut) :] = short.split()
            break
    return _shortened(words)


def _shortened(words: list[str]) -> list[str]:
    phrases = _phrases()
    for at, word in enumerate(words):  # The list changes as it is walked.
        # Letters at the start are initials: "A. G. Barr".
        if word in phrases and (at or len(word) > 1):
            for phrase, short in phrases[word]:
                if words[at : at + len(phrase)] == phrase:
                    words[at : at + len(phrase)] = short.split()
                    break
    return words
