"""Word vectors: the tables that models read, and the programs that train them."""
