"""Where users meet the engine: `Linker`, the accessors, and results as pandas objects."""
