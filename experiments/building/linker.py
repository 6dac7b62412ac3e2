"""Training the bundled relation model, on BB-rel 2019's train and on sentences that we wrote."""

from bgru_attention import training
from bgru_attention.candidates import parsed
from bgru_attention.linker import Linker
from bgru_attention.tuned.linker import TunedRecipe
from experiments.corpora import bb, written
from preprocessing.splits import Documents, folds

SEED = 0
RECIPE = TunedRecipe()
_FILLINGS = 2
_FOLDS = 5


def build() -> Linker:
    """It learns from our analyser's parses, which are what it will be given.

    Its confidences are calibrated by cross-validation over the corpus's articles.
    """
    corpus = tuple(map(parsed, bb.labelled_2019().train))
    sentences = tuple(map(parsed, written.train(_FILLINGS)))

    def trained(documents: Documents) -> Linker:
        return training.fit(RECIPE, documents + sentences, SEED).model

    rounds = folds(corpus, _FOLDS, article_of=bb.article_2019)
    return RECIPE.calibrated(trained(corpus), ((trained(f.train), f.held_out) for f in rounds))
