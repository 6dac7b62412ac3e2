"""Our own tagger: an ensemble of CharCNN networks with frozen vectors. It wraps the paper's."""
