"""One run of link prediction: it reads the graph from the log, and publishes proposals."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy.special import logit

from pliant.adapters.encoders.loading import full_name, load_encoder
from pliant.adapters.link_prediction.model_cache import ModelCache
from pliant.adapters.link_prediction.unanswered_questions import Gap, unanswered
from pliant.adapters.settings import Settings
from pliant.models.errors import InputError
from pliant.models.link_prediction.decisions import Decided, Shift, shift_of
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

_PATHS_SHOWN = 3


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
        self._log, self._graph = log, subscription.graph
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
        return {gap.relation for gap in self._unanswered}

    def propose(self, relation: str) -> list[FactProposal]:
        """Publish and return the relation's proposals, and withdraw its other open ones."""
        if (size := self.sizes().get(relation, 0)) < MIN_RELATION_FACTS:
            raise InputError(
                f"link prediction needs {MIN_RELATION_FACTS} facts whose object is an entity, "
                f"and {relation} has {size}"
            )
        known = read_proposals(self._log).values()
        earlier = [old for old in known if old.relation == relation]
        shift = shift_of(relation, (_as_decided(old) for old in known if old.is_decided))
        context = RelationContext(self._sparse_graph, self._relations[relation])
        request, proposals = self._request(relation, earlier, shift), []
        for prediction in predict_links(context, self._model, request):
            proposal = self._proposal(relation, context, prediction, shift)
            # A fact that has ended, or is yet to begin, is not missing.
            at_any_time = self._graph.neighbours(proposal.subject, relation, Period())
            if all(fact.object != proposal.object for fact in at_any_time):
                proposals.append(proposal)
        kept = {new.proposal for new in proposals}
        outdated = [old for old in by_urgency(earlier) if old.proposal not in kept]
        publish_proposals(self._log, (replace(old, status="withdrawn") for old in outdated))
        return publish_proposals(self._log, by_urgency(proposals))

    def _request(
        self, relation: str, earlier: list[FactProposal], shift: Shift
    ) -> PredictionRequest:
        numbers, settings = self._entities, self._settings
        decided = {
            (numbers[old.subject], numbers[old.object])
            for old in earlier
            if old.is_decided and old.subject in numbers and old.object in numbers
        }
        gaps = (gap for gap, _ in self._unanswered.most_common() if gap.relation == relation)
        asked = [(numbers[gap.entity], gap.is_object) for gap in gaps if gap.entity in numbers]
        limits = (settings.subjects, settings.least_belief, settings.missing_share)
        return PredictionRequest(*limits, shift, asked[: settings.subjects], decided)

    def _proposal(
        self, relation: str, context: RelationContext, link: Prediction, shift: Shift
    ) -> FactProposal:
        subject, object_ = self._ids[link.subject], self._ids[link.object]
        belief, asked = shift.belief(link.log_odds), self._unanswered
        return FactProposal(
            id="",
            proposal=proposal_id(subject, relation, object_),
            subject=subject,
            relation=relation,
            object=object_,
            text=fact_text(self._sparse_graph, (link.subject, context.relation, link.object)),
            belief=min(0.99, round(belief, 3)),
            belief_at_least=min(0.99, round(shift.lower_bound(link.log_odds), 3)),
            log_odds=round(link.log_odds, 3),
            is_believed=belief > self._settings.believed_above,
            paths=tuple(context.explain(link.subject, link.object, _PATHS_SHOWN)),
            asked=asked[Gap(subject, relation)] + asked[Gap(object_, relation, is_object=True)],
        )

    @cached_property
    def _ids(self) -> list[str]:
        return list(self._entities)

    @cached_property
    def _unanswered(self) -> Counter[Gap]:
        ignored = read_controller(self._log).state.controls.ignored
        return unanswered(self._log, self._graph, ignored, now()) if self._relations else Counter()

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


def _as_decided(proposal: FactProposal) -> Decided:
    """Read a decision. The proposals of the first release have only their `belief`."""
    of_belief = float(logit(min(max(proposal.belief, 0.01), 0.99)))
    log_odds = of_belief if proposal.log_odds is None else proposal.log_odds
    return Decided(proposal.relation, log_odds, proposal.status == "confirmed")
