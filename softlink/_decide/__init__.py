"""Stage 5: evidence becomes probabilities, then links or clusters."""
