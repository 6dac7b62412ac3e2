"""Li, Wan, Zheng and Wang (2018): an attention BGRU that finds where bacteria live."""
