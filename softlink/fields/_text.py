"""Words in any order."""

from ._field import Field


class Text(Field):
    """Names, titles and other text, compared word by word.

    Parameters
    ----------
    *columns, name
        As for `Field`.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"x": ["Oak Mill", "Mill, Oak"]})
    >>> table.softcard.compare(on=Text("x"), candidates="all")["x"].tolist()
    [1.0]
    """
