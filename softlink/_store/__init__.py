"""A fitted Linker as a file: gzipped JSON, never pickle. docs/reference.md describes the format."""

from .schema import VERSION, load, save

__all__ = ["VERSION", "load", "save"]
