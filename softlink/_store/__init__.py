"""The saved file: gzipped JSON, never pickle. docs/reference.md describes the format."""
