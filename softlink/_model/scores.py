"""The score of a pair: the weighted mean of its fields' similarities. It is shown to users, and decides nothing."""

import numpy as np

from .._compare import FeatureReader, surprise, usual_similarity
from .._core.arrays import Array
from ..measures._coefficients import ratio

_CHANCE_SURPRISE = 1.0  # A random pair has at most this on average.
_USUAL_GAIN, _PSEUDOCOUNT = 1.0, 2  # Each field is imagined to have beaten that by so much, in so many links.
# A field has no weight if, in enough links, it hardly ever agrees and is hardly more alike than by chance.
_ENOUGH_LINKS, _AGREES, _HARDLY_EVER, _SLIGHTLY = 10, 0.75, 0.1, 0.1


def field_weights(reader: FeatureReader, is_link: Array) -> Array:
    """Return each field's share of the score: the user's, or else its share of what links agree on beyond chance."""
    tables = reader.evidence.tables
    if (chosen := tables.spec.field_weights) is not None:
        return np.asarray(chosen / chosen.sum())
    links, is_read = reader.similarities[:, is_link], np.array([not fitted.is_idle for fitted in tables.plan.fields])
    gains = np.nansum(surprise(links, reader.chance) - _CHANCE_SURPRISE, axis=1)
    filled, agreeing = np.sum(~np.isnan(links), axis=1), np.sum(links >= _AGREES, axis=1)
    is_weak = np.nansum(links, axis=1) < (usual_similarity(reader.chance) + _SLIGHTLY) * filled
    is_noise = (filled >= _ENOUGH_LINKS) & (agreeing < _HARDLY_EVER * filled) & is_weak
    worths = (np.maximum(gains, 0) + _PSEUDOCOUNT * _USUAL_GAIN) * is_read
    if (is_read & ~is_noise).any():
        worths[is_noise] = 0
    return np.asarray((worths / worths.sum()).round(9))


def weighted_mean(similarities: Array, weights: Array) -> Array:
    """Return the weighted mean similarity of the fields that both records have; NaN if there is none."""
    if len(similarities) == 1:
        return np.asarray(similarities[0])
    present = ~np.isnan(similarities)
    whole = (weights[:, None] * present).sum(axis=0)
    mean = ratio((weights[:, None] * np.where(present, similarities, 0)).sum(axis=0), whole)
    return np.where(whole > 0, mean.round(12), np.nan)
