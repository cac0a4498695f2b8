"""Make the weights of the network that softlink ships. See docs/training.md."""
