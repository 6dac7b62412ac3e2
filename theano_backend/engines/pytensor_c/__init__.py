"""PyTensor's C linker: the CPU's engine on Python 3.12 and later."""
