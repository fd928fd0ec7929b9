"""One run of adversarial training on a graph, with its measurements."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import numpy as np

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.nlg.templates import Templates
from pliant.models.dialogue.rewards import RewardWeights
from pliant.models.embeddings import Vectors
from pliant.models.errors import InputError
from pliant.models.graph.store import Graph
from pliant.models.nlu.adaptation import Sparring
from pliant.models.nlu.reranking import SIGNALS
from pliant.models.policy.query_policy import QueryHead
from pliant.models.policy.rule_policy import RuleHead
from pliant.models.time import Instant
from pliant.models.training.adversarial.parser.rounds import Round, attempts, spar
from pliant.models.training.adversarial.parser.user import (
    RANDOM,
    AdversarialUser,
    Question,
    Temperament,
)
from pliant.models.training.adversarial.settings import SparringSettings
from pliant.models.training.adversarial.training_loop import RoundMetrics
from pliant.models.training.adversarial.user_rewards import Perplexities
from pliant.models.training.optimizer import Checkpointer, as_tensors
from pliant.models.training.parser.example_maker import ExampleMaker
from pliant.models.training.query_policy import meta_learning
from pliant.models.training.query_policy.askers import asker_of
from pliant.models.training.query_policy.dialogue_tree import RESULTS, Decision, Habits, play_out
from pliant.models.training.questions.graph_world import world_of
from pliant.models.training.questions.label_words import LabelReader
from pliant.models.training.questions.lexicon import Lexicon

_CAUTION = {"log-probability": -0.09}
"""Added to the reranker, since people's questions are harder than the templates'.

It was chosen on Overnight's development graphs, to keep wrong answers as frequent as before.
"""
_STAGE = "sparring"
_TESTED = 200
_TESTED_EACH_ROUND = 40
_POLICY_DIALOGUES = 48  # in each round
_EXAMPLES_SHOWN = 5


class WeakSpot(NamedTuple):
    """The adversarial user's last questions about one relation that the parser got wrong."""

    relation: str
    before: int
    after: int
    examples: list[str]


class Outcome(NamedTuple):
    """Each pair is for the shipped models and the trained ones, with a user who asks at random."""

    sparring: Sparring
    rounds: list[RoundMetrics]
    success: tuple[float, float]
    mean_return: tuple[float, float]
    weak_spots: list[WeakSpot]


@dataclass
class ParserSparring:
    """Trains from the shipped parser, whatever the context's bundle has learned."""

    context: DialogueContext
    lexicon: Lexicon
    perplexities: Perplexities
    settings: SparringSettings
    rewards: RewardWeights
    at: Instant

    def __post_init__(self) -> None:
        graph, self._parser = self.context.graph, self.context.bundle.parser
        assert isinstance(graph, Graph)
        rng, vectors = Random(self.settings.seed), self._parser.vectors
        self._world = world_of(graph, LabelReader(self.lexicon, vectors), self.at, rng)
        if not self._world.sides:
            raise InputError("sparring needs a graph with facts, and the log has none")
        self._maker = ExampleMaker(graph, self.at, vectors, self._parser.vocabulary, rng)
        self._caution = np.array([_CAUTION.get(name, 0) for name in SIGNALS], np.float32)

    def run(self, checkpointer: Checkpointer) -> Outcome:
        settings, metrics, policy = self.settings, list[RoundMetrics](), None
        temperament = Temperament() if settings.is_adversarial else RANDOM
        user = self._user(temperament, settings.seed)
        tested = self._user(RANDOM, settings.seed + 1).draft(min(_TESTED, settings.questions))
        if not tested:
            raise InputError("sparring could write no question about this graph")

        def on_round(round_: Round) -> None:
            nonlocal policy
            shipped = self._parser.network_weights
            changes = {n: round_.weights[n].detach().numpy() - shipped[n] for n in shipped}
            sparring = Sparring(changes, self._caution, policy)
            success, mean_return = self._results(sparring, tested[:_TESTED_EACH_ROUND])
            terms = round_.rewards | {"sparring_success": 1 - round_.rewards["obstruction"]}
            metrics.append(
                RoundMetrics(**terms, examined_success=success, examined_return=mean_return)
            )
            if settings.trains_policy:
                policy = self._adapted_policy(sparring, round_.questions[:_POLICY_DIALOGUES])
            checkpointer.advance(_STAGE, len(metrics) - 1, settings.rounds)

        sizes = (settings.rounds, settings.questions)
        changes = spar(self._parser, self._maker, user, *sizes, on_round, settings.seed)
        sparring = Sparring(changes, self._caution, policy)
        before, after = (self._results(models, tested) for models in (None, sparring))
        success, mean_return = zip(before, after, strict=True)
        weak_spots = self._weak_spots(user.draft(settings.questions), sparring)
        return Outcome(sparring, metrics, success, mean_return, weak_spots)

    def _user(self, temperament: Temperament, seed: int) -> AdversarialUser:
        return AdversarialUser(self._world, self._maker, self.perplexities, temperament, seed)

    def _context_with(self, sparring: Sparring | None) -> DialogueContext:
        bundle = self.context.bundle.variant()
        bundle.adaptation = sparring and sparring.adaptation(self._parser.digest)
        in_english = Templates()  # which is all that the simulated user reads
        return replace(
            self.context, bundle=bundle, head=bundle.query_head(RuleHead()), templates=in_english
        )

    def _trees(self, context: DialogueContext, questions: Sequence[Question]) -> list[Decision]:
        samples = (question.sample for question in questions if not question.sample.topic)
        askers = (asker_of(sample, context, self.at) for sample in samples)
        return [play_out(context, asker, self.at, self.rewards) for asker in askers]

    def _results(
        self, sparring: Sparring | None, questions: Sequence[Question]
    ) -> tuple[float, float]:
        """Return the share of dialogues that end in the right answer, and the mean reward."""
        context = self._context_with(sparring)
        results = [tree.result(context.head, Habits()) for tree in self._trees(context, questions)]
        means = np.mean(results, axis=0) if results else np.zeros(len(RESULTS))
        return float(means[RESULTS.index("right")]), float(means[RESULTS.index("reward")])

    def _adapted_policy(self, sparring: Sparring, questions: Sequence[Question]) -> Vectors | None:
        context = self._context_with(sparring)
        if not isinstance(context.head, QueryHead):
            return None
        trees = self._trees(context, questions)
        return meta_learning.adapt(context.head, trees, Habits(), meta_learning.Plan())

    def _weak_spots(self, questions: Sequence[Question], sparring: Sparring) -> list[WeakSpot]:
        shipped, examples = self._parser.network_weights, [q.example for q in questions]
        trained = {name: shipped[name] + sparring.changes[name] for name in shipped}
        before, after = (attempts(as_tensors(w), examples).is_wrong for w in (shipped, trained))
        titles = [
            self.context.taxonomy[self._world.sides[question.relation].path[-1].relation].title
            for question in questions
        ]
        rows = list(zip(titles, questions, before, after, strict=True))
        failed_before = Counter(title for title, _, was_wrong, _ in rows if was_wrong)
        spots = []
        for title in dict.fromkeys(titles):
            failed = [
                q.sample.question for own, q, _, is_wrong in rows if is_wrong and own == title
            ]
            shown = list(dict.fromkeys(failed))[:_EXAMPLES_SHOWN]
            spots.append(WeakSpot(title, failed_before[title], len(failed), shown))
        return sorted((s for s in spots if s.before or s.after), key=lambda spot: -spot.after)
