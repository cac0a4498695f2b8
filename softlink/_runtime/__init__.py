"""What every stage stands on: compiled kernels, threads, ragged arrays and option checks."""
