"""What users get from a fit: joins, entities, golden rows, spellings, questions and the summary."""
