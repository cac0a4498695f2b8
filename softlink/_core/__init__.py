"""What every stage stands on: kernels, threads, ragged arrays, and cells as text and tokens."""
