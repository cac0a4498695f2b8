"""The notebook widget of `Linker.label`."""
