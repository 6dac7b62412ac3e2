"""From text to model input. Nothing here imports Theano."""
