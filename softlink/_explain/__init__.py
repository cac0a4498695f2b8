"""Why a pair is, or is not, a link."""
