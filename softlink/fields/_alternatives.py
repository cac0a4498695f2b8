"""Words that name one of a few alternatives. They tell siblings apart, so "North" is no slip for "South"."""

_DIRECTIONS = "north south east west northern southern eastern western northeast northwest southeast southwest"
_SIDES = "left right front rear upper lower inner outer indoor outdoor"
_PEOPLE = "men women mens womens male female boys girls junior senior jr sr"
_SIZES = "small medium large"
_COLOURS = "black white red green blue yellow pink purple orange brown grey gray silver gold"
_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
ALTERNATIVES = frozenset(" ".join([_DIRECTIONS, _SIDES, _PEOPLE, _SIZES, _COLOURS, _MONTHS, _DAYS]).split())

# Those that name the same alternative.
_SYNONYMS = {
    "northern": "north",
    "southern": "south",
    "eastern": "east",
    "western": "west",
    "mens": "men",
    "womens": "women",
    "junior": "jr",
    "senior": "sr",
    "grey": "gray",
}


def synonyms(word: str) -> tuple[str, ...]:
    """Return the other word for the same alternative, if there is one."""
    return (_SYNONYMS[word],) if word in _SYNONYMS else ()
