"""Paper 2's tagger as an experiment, and our tuned one."""

from collections import Counter
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, ClassVar

from cwblstm import conlleval, scorer, storage, training
from cwblstm.features import examples_of, prepare
from cwblstm.network import Network
from cwblstm.settings import REVISION
from cwblstm.tagger import Tagger
from cwblstm.training import Recipe
from cwblstm.tuned import features as tuned_features
from cwblstm.tuned.settings import REVISION as TUNED_REVISION
from cwblstm.tuned.training import TunedRecipe
from experiments.corpora import registry
from experiments.corpora.own import OwnFiles
from experiments.papers.cwblstm import corpora
from experiments.papers.cwblstm.corpora import PreparedSplits
from experiments.runs.experiment import Experiment, Outcome, digest
from preprocessing import bio, settings
from preprocessing.counts import Counts
from preprocessing.document import Document, Entity
from preprocessing.settings import Changes
from preprocessing.splits import Documents
from preprocessing.tokens import fold
from preprocessing.vectors import table
from theano_backend.epochs import Epoch

SEEDS = 5
_MOST_QUERIES = 1000
ONE_TOKEN, LONGER = "one token", "longer"


def as_entities(predicted: Any) -> list[Entity]:
    """A record keeps an entity as [start, end, type]."""
    return [Entity("", kind, ((start, end),)) for start, end, kind in predicted]


@dataclass(frozen=True)
class Tagging(Experiment):
    """The paper's tagger, or a baseline or an ablation of it.

    logs_test: whether each epoch's test counts are kept, to see what the rule for epochs decides.
    keeps_neighbours: whether runs keep words' nearest neighbours, for Table 8.
    """

    recipe: Recipe = Recipe()
    logs_test: bool = False
    keeps_neighbours: bool = False
    revision = REVISION
    unsigned = (*Experiment.unsigned, "logs_test", "keeps_neighbours")
    predicts = "entities"
    measures = ("spelling overlap",)
    weighs_sources_alike: ClassVar[bool] = True  # In picking the epoch.

    @property
    def scored_on(self) -> str:
        return "test"

    @property
    def seeds(self) -> int:
        return SEEDS

    def settings_from_format_1(self, stored: dict[str, Any]) -> dict[str, Any]:
        recipe = {"settings": storage.fields_from_format_2(stored["settings"])}
        return {"corpus": stored["corpus"], "recipe": recipe}

    def choices(self) -> dict[str, Any]:
        return settings.values(self.recipe.settings)

    def idle_choices(self) -> set[str]:
        return self.recipe.settings.idle()

    def with_choices(self, changes: Changes) -> "Tagging":
        changed = settings.changed(self.recipe.settings, changes)
        return replace(self, recipe=replace(self.recipe, settings=changed))

    def check(self) -> None:
        if isinstance(self.given, OwnFiles):
            corpora.check(self.given)

    def splits(self) -> PreparedSplits:
        return corpora.prepared_splits(self.corpus, self.given, prepare)

    def inputs(self) -> str:
        return corpora.inputs(self.corpus, self.given, self.recipe.settings.vectors)

    def gold(self) -> Documents:
        return registry.load(self.corpus, self.given).test

    def count(self, predicted: dict[str, Any]) -> dict[str, Counts]:
        return {
            document.id: scorer.count(
                document.entities, as_entities(predicted.get(document.id, ()))
            )
            for document in self.gold()
        }

    def count_parts(self, predicted: dict[str, Any]) -> dict[str, dict[str, Counts]]:
        """The parts are each type, entities of one token and longer ones, and each source."""
        source_of, found = self.about_corpus.source_of, {}
        for document in self.gold():
            sides = document.entities, as_entities(predicted.get(document.id, ()))
            parts = scorer.count_by_type([sides])
            for name, is_long in ((ONE_TOKEN, False), (LONGER, True)):
                gold, ours = (
                    [e for e in s if (corpora.length(document, e) > 1) == is_long] for s in sides
                )
                parts[name] = scorer.count(gold, ours)
            if source_of:
                parts[source_of(document)] = scorer.count(*sides)
            found[document.id] = parts
        return found

    def annotated(self, document: Document, predicted: Any) -> Document:
        entities = (e._replace(id=f"T{n}") for n, e in enumerate(as_entities(predicted), 1))
        return replace(document, entities=tuple(entities), relations=(), equivalences=())

    def warm_up(self) -> None:
        few = examples_of(self.splits().train)[:5]
        next(self.recipe.epochs(few, seed=0)).model.predict(few)

    def run(self, seed: int) -> Outcome:
        train, dev, test = self.splits()
        log: list[dict[str, Any]] = []

        def watch(epoch: Epoch[Tagger]) -> None:
            log.append({"loss": round(epoch.loss, 5)})
            if epoch.dev_f1 is not None:
                log[-1]["dev_f1"] = round(epoch.dev_f1, 3)
            if self.logs_test:  # Nothing in training reads the log.
                log[-1]["test_counts"] = epoch.model.evaluate(test)

        source_of = self.about_corpus.source_of if self.weighs_sources_alike else None
        chosen = training.fit(self.recipe, train, dev, seed, watch, source_of)
        picking = [entry for entry in log if "dev_f1" in entry]
        outcome: Outcome = {"chosen": {"epoch": chosen.number}, "epochs": picking}
        if not dev:
            outcome["refit_epochs"] = log[len(picking) :][: chosen.number]
        if self.keeps_neighbours and self.recipe.settings.architecture.characters == "blstm":
            outcome |= self._neighbours(chosen.model.network)
        return outcome | self._tested(chosen.model)

    def _tested(self, tagger: Tagger) -> Outcome:
        test = self.splits().test
        gold_tags = (example.tags for example in examples_of(test))
        our_tags = tagger.predict(examples_of(test))
        by_tags = conlleval.evaluate(zip(gold_tags, our_tags, strict=True))
        predicted = {
            prepared.document.id: [(entity.start, entity.end, entity.type) for entity in found]
            for prepared, found in zip(test, tagger.entities(test), strict=True)
        }
        return {
            "conlleval": {
                "tokens": by_tags.tokens,
                "right": by_tags.right,
                "counts": by_tags.overall,
            },
            "documents": self.scored(predicted),
        }

    def _neighbours(self, network: Network) -> Outcome:
        """Find those of the test set's lower-case one-word entities that have a word vector.

        Keep the five commonest words' neighbours, and how like all the words theirs are spelled.
        """
        from cwblstm.neighbours import neighbours, spelling_overlap

        train, _, test = (examples_of(split) for split in self.splits())
        wider = network.with_words(word for example in test for word in example.words)
        known = set(wider.known.words.symbols)
        mentions = Counter(
            example.words[first]
            for example in test
            for first, stop, _ in bio.chunks(example.tags)
            if stop - first == 1 and example.words[first].islower()
        )
        queries = [word for word, _ in mentions.most_common(_MOST_QUERIES) if fold(word) in known]
        found = neighbours(network, queries, [word for example in train for word in example.words])
        overlap = {
            space: fmean(spelling_overlap(q, word) for q in queries for word in found[q][space])
            for space in ("characters", "words")
            if queries
        }
        return {
            "neighbours": {query: found[query] for query in queries[:5]},
            "measures": {"spelling overlap": overlap},
        }


@dataclass(frozen=True)
class TunedTagging(Tagging):
    """Our own system. It runs as the paper's does, but reads more."""

    recipe: TunedRecipe = TunedRecipe()
    revision = TUNED_REVISION
    weighs_sources_alike = False

    def splits(self) -> PreparedSplits:
        return corpora.prepared_splits(self.corpus, self.given, self.recipe.prepare)

    def inputs(self) -> str:
        examples = (example for split in self.splits() for example in examples_of(split))
        long_forms = list(map(tuned_features.long_forms_of, examples))
        return digest(super().inputs(), long_forms, table.fingerprint(self.recipe.settings.frozen))
