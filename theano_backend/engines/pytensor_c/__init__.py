"""PyTensor, compiled to C: the engine for a CPU on Python 3.12 and later."""
