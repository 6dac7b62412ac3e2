"""`biorepro bench`: our speed beside PyTorch's on the same work, one thread each."""
