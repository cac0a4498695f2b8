"""Measure a result's accuracy from the answers to a stratified random sample of its pairs."""

from .intervals import Interval, Tally, precision_and_recall
from .population import population
from .strata import Strata

__all__ = ["Interval", "Strata", "Tally", "population", "precision_and_recall"]
