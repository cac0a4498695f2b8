"""How both tables are to be prepared."""

from dataclasses import dataclass
from itertools import chain

from .._options import Options
from ..fields import Field
from ..fields._infer import settle
from ..measures import Measure, SoftCardinality
from .reading import Reading, by_field


@dataclass(frozen=True)
class Plan:
    """The fields, now each of a known kind, and their measures."""

    fields: tuple[list[Field], list[Field]]  # Of each side.
    measures: list[Measure]
    in_text: list[bool]  # The fields that make up a record's text.
    text_measure: SoftCardinality  # The measure between those texts.

    @classmethod
    def of(cls, options: Options, readings: list[Reading]) -> "Plan":
        """Fill in what the user left open, from what one or two tables hold."""
        spellings = [by_field(options.fields[side], table.compared.spellings) for side, table in enumerate(readings)]
        settled = [
            settle(left, right, list(chain(*columns)))
            for left, right, *columns in zip(*options.fields, *spellings, strict=True)
        ]
        fields = [left for left, _ in settled], [right for _, right in settled]
        measures = [chosen or field.measure() for chosen, field in zip(options.measures, fields[0], strict=True)]

        counted = [True] * len(measures) if options.field_weights is None else (options.field_weights > 0).tolist()
        worded = [counts and field.in_text for counts, field in zip(counted, fields[0], strict=True)]
        first = measures[0]
        shared = all(measure == first for measure in measures)
        text_measure = first if shared and isinstance(first, SoftCardinality) else SoftCardinality()
        return cls(fields, measures, worded if any(worded) else counted, text_measure)

    @property
    def single(self) -> bool:
        """Whether the only field is the record's text, so that one comparison serves for both."""
        tokenizer = self.text_measure.tokenizer
        return self.measures == [self.text_measure] and tokenizer.ngrams == 1 and tokenizer.split is None
