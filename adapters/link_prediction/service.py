"""One run of proposing, on the graph as the log has it now."""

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
from pliant.models.graph.store import Graph
from pliant.models.link_prediction.predict import Brief, Proposed, propose
from pliant.models.link_prediction.queries import Inquiry
from pliant.models.link_prediction.settings import LEAST_OWN_FACTS
from pliant.models.link_prediction.sparse_graph import Web
from pliant.models.link_prediction.train import Proposer
from pliant.models.link_prediction.verbalization import write_clause
from pliant.models.time import Period
from pliant.models.training.optimizer import Checkpointer
from pliant.streams.client.admin import read_controller
from pliant.streams.client.proposals import announce, by_urgency, proposal_of, read_proposals
from pliant.streams.client.subscription import Subscription
from pliant.streams.events.outputs import FactProposal
from pliant.streams.log.interface import Log
from pliant.streams.runtime.clock import now

MAX_FACTS = 2_000_000


class LinkPredictionService:
    def __init__(
        self,
        log: Log,
        subscription: Subscription,
        settings: Settings,
        folder: Path,
        checkpointer: Checkpointer,
        retrain: bool = False,
    ) -> None:
        self._log, self._subscription, self._graph = log, subscription, subscription.graph
        self._settings, self._checkpointer, self._retrain = (
            settings.proposals,
            checkpointer,
            retrain,
        )
        self._shelf = ModelCache(
            folder, settings.proposals, load_encoder(full_name(settings.encoder))
        )
        self._entities: dict[str, int] = {}
        self._relations: dict[str, int] = {}
        self._facts = np.fromiter(
            chain.from_iterable(self._numbered(self._graph)), np.int64
        ).reshape(-1, 3)

    def sizes(self) -> dict[str, int]:
        """Each relation's facts between entities."""
        return dict(zip(self._relations, np.bincount(self._facts[:, 1]).tolist(), strict=True))

    def asked_for(self) -> set[str]:
        return {relation for _, relation in self._wishes}

    def propose(self, relation: str) -> list[FactProposal]:
        """Publishes them, and withdraws the relation's open ones that are no longer among them."""
        if (size := self.sizes().get(relation, 0)) < LEAST_OWN_FACTS:
            raise InputError(
                f"proposing takes {LEAST_OWN_FACTS} facts whose object is an entity, "
                f"and {relation} has {size}"
            )
        earlier = [n for n in read_proposals(self._log).values() if n.relation == relation]
        inquiry = Inquiry(self._web, self._relations[relation])
        found = propose(inquiry, self._proposer, self._brief(relation, earlier))
        ids, graph = list(self._entities), self._graph
        events = [
            self._event(ids[each.subject], relation, ids[each.object], each)
            for each in found
            # What has ended, or is yet to begin, is not missing.
            if all(
                n.object != ids[each.object]
                for n in graph.neighbours(ids[each.subject], relation, Period())
            )
        ]
        kept = {each.proposal for each in events}
        outdated = [each for each in by_urgency(earlier) if each.proposal not in kept]
        announce(self._log, (replace(each, status="withdrawn") for each in outdated))
        return announce(self._log, by_urgency(events))

    def _brief(self, relation: str, earlier: list[FactProposal]) -> Brief:
        numbers, barred, rejected = self._entities, defaultdict(list), []
        for each in earlier:
            if each.is_decided and each.subject in numbers and each.object in numbers:
                barred[numbers[each.subject]].append(numbers[each.object])
                if each.status == "rejected":
                    rejected.append((numbers[each.subject], numbers[each.object]))
        asked = {numbers[n] for n, meant in self._wishes if meant == relation and n in numbers}
        return Brief(self._settings.subjects, self._settings.least_belief, asked, barred, rejected)

    def _event(self, subject: str, relation: str, object_: str, found: Proposed) -> FactProposal:
        return FactProposal(
            id="",
            proposal=proposal_of(subject, relation, object_),
            subject=subject,
            relation=relation,
            object=object_,
            text=write_clause(self._web, found.subject, self._relations[relation], found.object),
            belief=min(0.99, round(found.belief, 3)),
            is_believed=found.belief > self._settings.believed_above,
            paths=tuple(found.paths),
            asked=self._wishes.get((subject, relation), 0),
        )

    @cached_property
    def _wishes(self) -> dict[tuple[str, str], int]:
        """Only where the graph has no answer yet."""
        ignored, at = read_controller(self._log).state.controls.ignored, Period.at(now())
        wishes = unanswered(self._log, self._subscription, ignored) if self._relations else {}
        return {key: count for key, count in wishes.items() if not self._graph.neighbours(*key, at)}

    @cached_property
    def _web(self) -> Web:
        names = [self._graph.entity(each).title for each in self._entities]
        labels = [self._graph.taxonomy[each].title for each in self._relations]
        return Web(
            self._facts, names, labels, self._shelf.vectors(names), self._settings.hub_degree
        )

    @cached_property
    def _proposer(self) -> Proposer:
        return self._shelf.proposer(self._web, self._checkpointer, self._retrain)

    def _numbered(self, graph: Graph) -> Iterator[tuple[int, int, int]]:
        at, entities, relations = now(), self._entities, self._relations
        facts = (fact for subject in graph.subjects() for fact in graph.facts(subject, at))
        between_entities = (
            (n.subject, n.relation, n.object) for n in facts if isinstance(n.object, str)
        )
        for count, (subject, relation, object_) in enumerate(between_entities):
            if count == MAX_FACTS:
                raise InputError(
                    f"proposing works on graphs of up to {MAX_FACTS:,} facts between entities"
                )
            yield (
                entities.setdefault(subject, len(entities)),
                relations.setdefault(relation, len(relations)),
                entities.setdefault(object_, len(entities)),
            )
