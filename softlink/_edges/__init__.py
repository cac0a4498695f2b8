"""Where users meet the engine: thin, with no logic of their own."""
