"""A fitted Linker as a file: gzipped JSON, never pickle. docs/reference.md describes the format."""

from .file import load, save

__all__ = ["load", "save"]
