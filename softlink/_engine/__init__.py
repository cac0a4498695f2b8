"""Stage 6: run the stages on the user's tables, and hold what was fitted."""
