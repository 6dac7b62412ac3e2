"""What the engines that compile to C share: the compiler, its cache, and calling the result."""
