"""What the user says of pairs: read from tables and files, bound to their rows, and learned from."""
