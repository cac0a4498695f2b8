"""Measure a result from the answers to a random sample."""
