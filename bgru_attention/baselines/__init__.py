"""The SVM that the paper compares itself with."""
