"""Choose the columns to compare, and pair those of two tables, where the user has not.

The column that best names a thing finds likely partners among a sample of rows. Other columns are paired if those
partners agree on them (Bilke and Naumann, 2005), and left out only if they plainly say nothing. Headings break ties.
"""

from .choice import Choice, Sampler, choose
from .contents import sample_rows

__all__ = ["Choice", "Sampler", "choose", "sample_rows"]
