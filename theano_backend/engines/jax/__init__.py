"""PyTensor, compiled through JAX, for a GPU."""
