"""Understanding one utterance: which entities it names, and what it may ask of them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pliant.models.dialogue.stage import Stage
from pliant.models.graph.linking import locate
from pliant.models.graph.view import Candidate, Constraints
from pliant.models.graph.walking import Walker
from pliant.models.instants import ALWAYS, DAY, Instant, Period
from pliant.models.policy.actions import Subgraph
from pliant.models.policy.belief import Belief, Reading
from pliant.models.policy.encoding import Vectors, unit
from pliant.models.policy.interpreter import Interpreter
from pliant.models.questions.cues import read_cues
from pliant.models.questions.framing import Frame, Framer
from pliant.models.questions.hops import says_something
from pliant.models.questions.names import shortlist
from pliant.models.text import mask

_PRONOUN = re.compile(r"\b(?:it|he|she|him|this one|that one)\b|[它他她]", re.I)
# Where a clause begins, so that "the one who wrote it" is no question.
_ASKS = re.compile(
    r"(?:^|(?<=[,.:] )|(?<=mean )|(?<=meant ))(?:wh(?:o|om|ose|at|ich|en|ere)|how)\b"
    r"|^(?=.*(?:什么|谁|哪|多少|吗))",
    re.I,
)


class Understood(NamedTuple):
    belief: Belief
    features: Vectors
    entities: tuple[str, ...]
    mention: str | None


class Hearing:
    """The graph as of one moment. What it looks up, it remembers."""

    def __init__(self, stage: Stage, at: Instant) -> None:
        self.at = at
        self.walker = Walker(stage.graph)
        self._stage = stage
        self._framer = Framer(self.walker, at, stage.zone)
        self._subgraphs: dict[tuple[str, str], Subgraph] = {}

    def question(self, text: str, topic: str | None, loose: bool = False) -> Understood:
        if topic and read_cues(text, self.at).has_rival:  # "is it cheaper than B?"
            title = self.walker.title(topic, Period.at(self.at))
            named = _PRONOUN.sub(lambda _: title, text, count=1)
            if frames := self._groups(named):
                return self.understand(named, frames)
        candidates = self._candidates(text, text, topic, loose)
        return self.understand(text, self._framer.frame(text, candidates))

    def addition(self, question: str, text: str, topic: str | None, loose: bool) -> Understood:
        """Read the question again in the light of what the user added."""
        whole = f"{question} {text}"
        if not read_cues(whole, self.at, several=True).is_plain and (frames := self._groups(whole)):
            return self.understand(whole, frames)
        frames = [
            self._amended(question, text, candidate)
            for candidate in shortlist(self._candidates(text, whole, topic, loose))
            if candidate.relations and not candidate.members
        ]
        return self.understand(text, frames)

    def frame(self, candidate: Candidate, masked: str) -> Frame:
        return self._framer.single(candidate, masked)

    def understand(self, text: str, frames: Sequence[Frame]) -> Understood:
        policy, now = self._stage.policy, Period.at(self.at)
        belief = Interpreter(policy, self._stage.taxonomy, self.walker, now).believe(frames)
        entities = tuple(dict.fromkeys(frame.candidate.entity.id for frame in frames))
        if not belief.readings:
            return Understood(belief, np.zeros(policy.base.width, np.float32), entities, None)
        best = next(each for each in frames if each.candidate is belief.readings[0].candidate)
        mention = text[slice(*best.candidate.mention)] or None
        return Understood(belief, policy.featurize([best.text])[0], entities, mention)

    def subgraph(self, reading: Reading) -> Subgraph:
        name = (reading.entity, reading.key)
        if name not in self._subgraphs:
            rows = self._stage.policy.table(self._stage.taxonomy, reading.path).rows
            direction = unit(np.stack([rows[hop].weights for hop in reading.path])).mean(axis=0)
            query = reading.query
            hops = self.walker.walk(query.subjects[0].id, reading.path, query.during)
            began = min((edge.far.start for edge in hops[0]), default=ALWAYS)
            self._subgraphs[name] = Subgraph(
                direction,
                hops[-1][0].far.type if hops[-1] else None,
                None if began == ALWAYS else max(0, self.at - began) / DAY,
            )
        return self._subgraphs[name]

    def _amended(self, question: str, text: str, candidate: Candidate) -> Frame:
        """A question that is asked anew replaces the first. Anything else adds no hop to it."""
        start, end = candidate.mention
        anew = mask(text, start, end)
        if (asks := _ASKS.search(anew)) and says_something(anew[asks.start() :]):
            return self.frame(candidate, anew[asks.start() :])
        masked = mask(question, *locate(question, candidate.entity.names))
        joined = self.frame(candidate, f"{masked} {text[:start]} {text[end:]}")
        return replace(joined, question=self.frame(candidate, masked).text)

    def _groups(self, text: str) -> list[Frame]:
        frames = self._framer.frame(text, self._candidates(text, text, None, loose=False))
        return frames if any(frame.candidate.members for frame in frames) else []

    def _candidates(
        self, text: str, question: str, topic: str | None, loose: bool
    ) -> Sequence[Candidate]:
        """Names are not masked yet, so these cues only widen the search."""
        cues = read_cues(question, self.at, self._stage.zone, several=True)
        during = Period() if cues.needs_history or cues.scale else Period.at(self.at)
        return self._stage.graph.candidates(
            text, Constraints(during, topic, not cues.is_plain, loose)
        )
