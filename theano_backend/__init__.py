"""The one place that imports and configures Theano. Importing this package alone does not."""
