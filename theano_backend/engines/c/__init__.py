"""What the engines that compile to C share: the compiler, its cache, and calling the result."""

# An element-wise op's loop. With many arrays, a compiler gives up proving its steps independent.
LOOP = "for(int i=0; i<n; i++){"
