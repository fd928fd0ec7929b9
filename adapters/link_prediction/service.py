"""One run of link prediction: it reads the graph from the log, and publishes proposals."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from pliant.adapters.encoders.loading import full_name, load_encoder
from pliant.adapters.link_prediction.model_cache import ModelCache
from pliant.adapters.link_prediction.unanswered_questions import unanswered
from pliant.adapters.settings import Settings
from pliant.models.errors import InputError
from pliant.models.link_prediction.predict import Prediction, PredictionRequest, predict_links
from pliant.models.link_prediction.queries import RelationContext
from pliant.models.link_prediction.settings import MIN_RELATION_FACTS
from pliant.models.link_prediction.sparse_graph import SparseGraph
from pliant.models.link_prediction.train import LinkPredictor
from pliant.models.link_prediction.verbalization import Triple, fact_text
from pliant.models.time import Period
from pliant.models.training.optimizer import Checkpointer
from pliant.streams.client.admin import read_controller
from pliant.streams.client.proposals import (
    by_urgency,
    proposal_id,
    publish_proposals,
    read_proposals,
)
from pliant.streams.client.subscription import Subscription
from pliant.streams.events.outputs import FactProposal
from pliant.streams.log.interface import Log
from pliant.streams.runtime.clock import now

MAX_FACTS = 2_000_000


class LinkPredictionService:
    """Translates between the graph's ids and the numbers that the model works with."""

    def __init__(
        self,
        log: Log,
        subscription: Subscription,
        settings: Settings,
        folder: Path,
        checkpointer: Checkpointer,
        retrain: bool,
    ) -> None:
        self._log, self._subscription, self._graph = log, subscription, subscription.graph
        self._settings = settings.proposals
        self._checkpointer, self._retrain = checkpointer, retrain
        self._cache = ModelCache(folder, self._settings, load_encoder(full_name(settings.encoder)))
        self._entities: dict[str, int] = {}
        self._relations: dict[str, int] = {}
        numbers = chain.from_iterable(self._number_facts())
        self._facts = np.fromiter(numbers, np.int64).reshape(-1, 3)

    def sizes(self) -> dict[str, int]:
        """Return each relation's number of facts between entities."""
        return dict(zip(self._relations, np.bincount(self._facts[:, 1]).tolist(), strict=True))

    def unanswered_relations(self) -> set[str]:
        return {relation for _, relation in self._unanswered}

    def propose(self, relation: str) -> list[FactProposal]:
        """Publish and return the relation's proposals, and withdraw its other open ones."""
        if (size := self.sizes().get(relation, 0)) < MIN_RELATION_FACTS:
            raise InputError(
                f"link prediction needs {MIN_RELATION_FACTS} facts whose object is an entity, "
                f"and {relation} has {size}"
            )
        earlier = [old for old in read_proposals(self._log).values() if old.relation == relation]
        context = RelationContext(self._sparse_graph, self._relations[relation])
        ids, proposals = list(self._entities), []
        for prediction in predict_links(context, self._model, self._request(relation, earlier)):
            subject, object_ = ids[prediction.subject], ids[prediction.object]
            # A fact that has ended, or is yet to begin, is not missing.
            at_any_time = self._graph.neighbours(subject, relation, Period())
            if all(fact.object != object_ for fact in at_any_time):
                proposals.append(self._proposal(subject, relation, object_, prediction))
        kept = {new.proposal for new in proposals}
        outdated = [old for old in by_urgency(earlier) if old.proposal not in kept]
        publish_proposals(self._log, (replace(old, status="withdrawn") for old in outdated))
        return publish_proposals(self._log, by_urgency(proposals))

    def _request(self, relation: str, earlier: list[FactProposal]) -> PredictionRequest:
        numbers, excluded, rejected = self._entities, defaultdict(list), []
        for old in earlier:
            if old.is_decided and old.subject in numbers and old.object in numbers:
                excluded[numbers[old.subject]].append(numbers[old.object])
                if old.status == "rejected":
                    rejected.append((numbers[old.subject], numbers[old.object]))
        subjects = (entity for entity, meant in self._unanswered if meant == relation)
        asked, settings = {numbers[s] for s in subjects if s in numbers}, self._settings
        return PredictionRequest(
            settings.subjects, settings.least_belief, asked, excluded, rejected
        )

    def _proposal(
        self, subject: str, relation: str, object_: str, link: Prediction
    ) -> FactProposal:
        fact = link.subject, self._relations[relation], link.object
        return FactProposal(
            id="",
            proposal=proposal_id(subject, relation, object_),
            subject=subject,
            relation=relation,
            object=object_,
            text=fact_text(self._sparse_graph, fact),
            belief=min(0.99, round(link.confidence, 3)),
            is_believed=link.confidence > self._settings.believed_above,
            paths=tuple(link.paths),
            asked=self._unanswered.get((subject, relation), 0),
        )

    @cached_property
    def _unanswered(self) -> dict[tuple[str, str], int]:
        """By (entity, relation), how many users asked for a fact that the graph still lacks."""
        ignored, at = read_controller(self._log).state.controls.ignored, Period.at(now())
        counts = unanswered(self._log, self._subscription, ignored) if self._relations else {}
        return {key: count for key, count in counts.items() if not self._graph.neighbours(*key, at)}

    @cached_property
    def _sparse_graph(self) -> SparseGraph:
        names = [self._graph.entity(entity).title for entity in self._entities]
        labels = [self._graph.taxonomy[relation].title for relation in self._relations]
        vectors = self._cache.name_vectors(names)
        return SparseGraph(self._facts, names, labels, vectors, self._settings.hub_degree)

    @cached_property
    def _model(self) -> LinkPredictor:
        return self._cache.load_or_train(self._sparse_graph, self._checkpointer, self._retrain)

    def _number_facts(self) -> Iterator[Triple]:
        """Yield the current facts between entities, giving each new id the next number."""
        at, graph, entities, relations = now(), self._graph, self._entities, self._relations
        facts = (fact for subject in graph.subjects() for fact in graph.facts(subject, at))
        links = ((f.subject, f.relation, f.object) for f in facts if isinstance(f.object, str))
        for count, (subject, relation, object_) in enumerate(links):
            if count == MAX_FACTS:
                raise InputError(
                    f"link prediction takes up to {MAX_FACTS:,} facts between entities"
                )
            yield (
                entities.setdefault(subject, len(entities)),
                relations.setdefault(relation, len(relations)),
                entities.setdefault(object_, len(entities)),
            )
