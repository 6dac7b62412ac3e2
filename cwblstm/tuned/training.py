"""The ensemble's recipe: BIOES tags, further networks, a second level, and calibration."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from cwblstm import scorer
from cwblstm.features import Example, Prepared
from cwblstm.tagger import Tagger
from cwblstm.training import Recipe
from cwblstm.tuned import nesting
from cwblstm.tuned.network import TunedNetwork
from cwblstm.tuned.settings import TunedSettings
from cwblstm.tuned.tagger import TunedTagger
from preprocessing import bio
from preprocessing.calibration import Calibration
from theano_backend.epochs import Watch, last_epoch, other_members


@dataclass(frozen=True)
class TunedRecipe(Recipe):
    settings: TunedSettings = TunedSettings()
    network = TunedNetwork
    tagger = TunedTagger

    def examples(self, examples: Sequence[Example]) -> list[Example]:
        return [replace(example, tags=bio.as_bioes(example.tags)) for example in examples]

    def learns_nesting(self, examples: Sequence[Example]) -> bool:
        return nesting.is_nested(examples)

    def for_innermost(self) -> "TunedRecipe":
        """The recipe of the networks that tag the innermost entities."""
        return self

    def finish(
        self, tagger: Tagger, examples: Sequence[Example], seed: int, watch: Watch
    ) -> TunedTagger:
        """Train the other networks, of both levels, for as many epochs as the first."""
        outer = self._ensemble(tagger, examples, seed, watch)
        if not self.learns_nesting(examples):
            return outer
        recipe, inside = self.for_innermost(), list(map(nesting.innermost, examples))
        first = last_epoch(recipe.epochs(inside, seed), watch).model
        return replace(outer, inner=recipe._ensemble(first, inside, seed, watch))

    def _ensemble(
        self, first: Tagger, examples: Sequence[Example], seed: int, watch: Watch
    ) -> TunedTagger:
        others = other_members(partial(self.epochs, examples), seed, self.settings.members, watch)
        return TunedTagger(first.network, tuple(other.network for other in others))

    def calibrated(
        self, tagger: Tagger, judge: Tagger, held_out: Sequence[Prepared]
    ) -> TunedTagger:
        assert isinstance(tagger, TunedTagger)
        gold = (prepared.document.entities for prepared in held_out)
        judged = scorer.judged(zip(gold, judge.entities(held_out), strict=True))
        return replace(tagger, calibration=Calibration.fit(judged))
