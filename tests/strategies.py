"""Small random texts for the property tests."""

from hypothesis import strategies as st

words = st.text("abcn", min_size=1, max_size=7)
texts = st.lists(words, max_size=20).map(" ".join)
tables = st.lists(texts, min_size=1, max_size=5)
