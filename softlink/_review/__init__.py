"""What a person needs to check a result: labels, questions, audits and explanations."""
