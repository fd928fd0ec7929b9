"""The dialogue manager, which conducts one dialogue from its question to its end."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np

from pliant.models.dialogue.context import DialogueContext, Teacher
from pliant.models.dialogue.conversation import Conversation, Correction, Origin, after_answer
from pliant.models.dialogue.nlg.answers import write_answer
from pliant.models.dialogue.nlg.descriptions import describe
from pliant.models.dialogue.option_matching import NONE_OF_THESE, read_choice, read_denial
from pliant.models.dialogue.options import OfferedOption, OptionWriter
from pliant.models.dialogue.reply import Option, Reply
from pliant.models.dialogue.small_talk import reply_to
from pliant.models.dialogue.teacher import Consultation
from pliant.models.dialogue.turn_fields import (
    if_several_hops,
    named_entity,
    offer_of,
    recorded_results,
)
from pliant.models.dialogue.turns import ENDINGS, MAX_TEXT_LENGTH, RETRIEVALS, Turn, checked_text
from pliant.models.dialogue.understanding import DOUBT, Interpretation, Interpreter
from pliant.models.errors import InputError
from pliant.models.graph.taxonomy import GENERAL, cluster_of
from pliant.models.graph.traversal import entities_reached
from pliant.models.graph.view import UnsupportedError
from pliant.models.nlu.actions import Keyword
from pliant.models.nlu.belief import Belief, Reading
from pliant.models.nlu.parser import RANKING_BUDGET, run_candidate
from pliant.models.nlu.previous import Previous, dump_previous, previous_of
from pliant.models.policy.actions import Action, ActionKind, Retrieval, Situation, Tag
from pliant.models.policy.clarifications import clarifications
from pliant.models.policy.query_policy import QueryHead
from pliant.models.policy.rule_policy import RuleHead
from pliant.models.policy.state_features import SUBGRAPHS
from pliant.models.query.executor import Executor
from pliant.models.query.query import Query, relations_in
from pliant.models.query.results import BudgetError, Result
from pliant.models.query.validation import dump_query
from pliant.models.query.values import MixedUnitsError
from pliant.models.time import Instant, Period

_NO_FEATURES = np.zeros(0, np.float32)
_SURE = 0.99  # a reading that is this likely is not ambiguous


class DialogueManager:
    """Tracks the dialogue's state, carries out the policy's actions, and records the turns.

    `say` and `choose` run to the next reply. Their steps are public so that training can drive
    them: `hear` or `hear_choice`, and then `allowed`, `situation` and `take` until a reply comes.
    """

    _interpreter: Interpreter
    _interpretation: Interpretation

    def __init__(
        self,
        context: DialogueContext,
        topic: str | None = None,
        conversation: Conversation | None = None,
        dialogue_id: str = "",
    ) -> None:
        self.turns: tuple[Turn, ...] = ()
        self.conversation = Conversation()
        """What the next dialogue may refer to: the answer, or else the first option offered."""
        self.correction: Correction | None = None
        """The feedback on an earlier dialogue that this one has turned out to give."""
        self.text = ""
        """The user's last text that picked no option."""
        self.has_heard_choice = False
        """Whether the last utterance picked or refused an option."""
        self._earlier = conversation or Conversation()
        self._id = dialogue_id
        self._context = context
        self._topic = topic
        self._first_question: Interpretation | None = None
        self._reply: Reply | None = None
        self._offered: Sequence[OfferedOption] = ()
        self._refused: tuple[OfferedOption, ...] = ()
        self._failure_text = ""  # why the query that was understood could not be run
        self._confirmed: frozenset[Literal["entity", "relation"]] = frozenset()
        self._retrieved: tuple[Reading, Result] | None = None
        self._last_retrieval: Retrieval = "empty"
        self._may_search_loosely = False
        self._utterances = 0
        self._user_input: dict[str, Any] = {}  # fields to record on the next turn

    @classmethod
    def after_question(
        cls, context: DialogueContext, interpreter: Interpreter, interpretation: Interpretation
    ) -> Self:
        """Return a manager whose first question has already been interpreted."""
        manager = cls(context)
        manager._interpreter, manager._utterances = interpreter, 1
        manager._set_interpretation(interpretation, 1.0)
        return manager

    @property
    def options(self) -> list[Option]:
        return list(self._reply.options) if self._reply else []

    @property
    def interpretation(self) -> Interpretation:
        return self._interpretation

    def say(self, text: str, at: Instant, limit: int | None = None) -> Reply:
        self.hear(text, at)
        return self.reply(limit)

    def reply(self, limit: int | None = None, hands_off: bool = False) -> Reply:
        """Reply to what was heard. With `hands_off`, give no answer and offer no option."""
        if kind := self._interpretation.small_talk:
            return self._small_talk(kind)
        if hands_off:
            belief = self._interpretation.belief.without(lambda _: True)
            self._interpretation = self._interpretation._replace(belief=belief)
        return self._act(limit)

    def choose(self, option: Option | None, at: Instant, limit: int | None = None) -> Reply:
        self.hear_choice(option, at)
        return self._act(limit)

    def fork(self) -> Self:
        """Return an independent copy. It can be shallow, since no field is mutated in place."""
        return copy(self)

    def hear(self, text: str, at: Instant) -> None:
        """Take in the user's words, which pick an option, deny one, or are text to interpret."""
        text, options = checked_text(text), self._open_options()
        labels = [option.label for option in options]
        self._begin_utterance(at, text=text)
        if options and (chosen := read_choice(text, labels)) is not None:
            self._apply_choice(chosen, self._offered)
        elif options and (denied := read_denial(text, labels)) is not None:
            self._apply_choice(NONE_OF_THESE, [self._offered[denied]])
        else:
            if self._first_question is None and self._utterances > 1:
                self._first_question = self._interpretation
            self.text = text
            found = self._interpret(loose=False)
            if options and found.small_talk == Keyword.COMPLAINT:
                self._apply_choice(NONE_OF_THESE, self._offered)
            else:
                self._set_interpretation(found, 1.0)

    def hear_choice(self, option: Option | None, at: Instant) -> None:
        options = self._open_options()
        if not options:
            raise InputError("there is nothing to choose from: the last reply had no options")
        if option is not None and option not in options:
            raise InputError(f"{option!r:.200} is not one of the last reply's options")
        self._begin_utterance(at)
        chosen = NONE_OF_THESE if option is None else options.index(option)
        self._apply_choice(chosen, self._offered)

    def situation(self, subgraphs: int = SUBGRAPHS) -> Situation:
        """Return the policy's input. With `subgraphs` 0, the costly features are left out."""
        belief, declared = self._interpretation.belief, self._context.taxonomy.relations.get
        return Situation(
            belief,
            self._interpreter.features(self._interpretation) if subgraphs else _NO_FEATURES,
            tuple(map(self._interpreter.subgraph, belief.readings[:subgraphs])),
            tuple(turn.action for turn in self.turns if turn.action != "reply"),
            self._context.turn_budget - self._utterances,
            self._confirmed,
            self._last_retrieval,
            cluster_of(belief.readings[0].key, declared) if belief.readings else GENERAL,
        )

    def allowed(self) -> list[Action]:
        """Return the actions that are not masked. Within a kind, the likeliest comes first."""
        readings, limit = self._interpretation.belief.readings, self._context.repeat_limit
        used = Counter(
            (t.entity, t.relation) for t in self.turns if t.action == "retrieve_relation"
        )
        possible = [
            Action("retrieve_relation", (reading,))
            for reading in readings[:SUBGRAPHS]
            if all(used[pair] < limit for pair in self._retrieval_pairs(reading))
        ]
        if self._may_search_loosely:
            possible.append(Action("retrieve_entity"))
        if self._retrieved:
            possible.append(Action("answer", (self._retrieved[0],)))
        if readings:
            offers = clarifications(readings)[: 1 if self._context.needs_paths else None]
            possible += [Action("clarify", offered) for offered in offers]
        possible += [Action("ask_slot"), Action("hand_off")]
        tags, templates = self._tags(), self._context.templates
        return [action for action in possible if templates.allows(action.kind, tags)]

    def take(
        self, action: Action, probability: float = 1.0, limit: int | None = None
    ) -> Reply | None:
        """Carry out an action. Return its reply, or None for a retrieval, which has none."""
        if action.kind == "retrieve_entity":
            self._set_interpretation(self._interpret(loose=True), probability)
        elif action.kind == "retrieve_relation":
            self._retrieve(action.readings[0], probability)
        else:
            self._reply = self._respond(action, probability, limit)
            return self._reply
        return None

    def _act(self, limit: int | None) -> Reply:
        """Let the policy act until it replies. If it is unsure of the question, try the teacher."""
        teacher = self._context.teacher if self._utterances == 1 else None
        head = self._context.head
        reader = head.otherwise if isinstance(head, QueryHead) else head
        subgraphs = 0 if type(reader) is RuleHead else SUBGRAPHS  # the rule reads none
        while True:
            allowed = self.allowed()
            action, probability = head.choose(self.situation(subgraphs), allowed)
            if action not in allowed:
                raise ValueError(f"the head chose a masked action: {action.kind}")
            if teacher and self._is_unsure(action) and (reply := self._ask_teacher(teacher, limit)):
                self._reply = reply
                return reply
            if reply := self.take(action, probability, limit):
                return reply

    def _is_unsure(self, action: Action) -> bool:
        """Whether an action is a reply that gives no answer, or an answer that is worth a check.

        Until the parser is tuned on this graph it is often sure and wrong, and labels help most.
        """
        if action.kind == "answer":
            reading = action.readings[0]
            return not reading.is_tuned and reading.probability < self._context.check_below
        return action.kind not in RETRIEVALS and not self._failure_text

    def _ask_teacher(self, teacher: Teacher, limit: int | None) -> Reply | None:
        """Answer with the query that the teacher names, if it names one that can be run."""
        graph, at, context = self._interpreter.graph, self._interpreter.at, self._context
        asked = Consultation(
            self._interpretation, graph, context.names(graph), context.templates, at
        )
        if (taught := asked.answer(teacher)) is None:
            return None
        return self._answer(*taught, 1.0, limit, teacher.model)

    def _small_talk(self, kind: Keyword) -> Reply:
        """End the dialogue with a reply that is not recorded, and that keeps the conversation."""
        text = reply_to(kind, self._context, self._interpreter)
        if self._utterances == 1:
            self.conversation = self._earlier
            if kind == Keyword.COMPLAINT and self._earlier.origin.dialogue:
                self.correction = Correction(self._earlier.origin.dialogue)
        self._reply = Reply("answer", text, self._context.bundle.version)
        return self._reply

    def _open_options(self) -> list[Option]:
        if self._reply and self._reply.action in ENDINGS:
            raise InputError("this dialogue has ended; start another for the next question")
        return self.options

    def _begin_utterance(self, at: Instant, **fields: str) -> None:
        if not self._utterances or at != self._interpreter.at:
            self._interpreter = Interpreter(self._context, at)
        self._user_input, self._utterances = fields, self._utterances + 1
        self.has_heard_choice = False

    def _apply_choice(self, chosen: int, offered: Sequence[OfferedOption]) -> None:
        """Condition the belief on the option that the user picked, or on the refusal of all."""
        self._user_input, self.has_heard_choice = self._user_input | {"chosen": chosen}, True
        belief = self._interpretation.belief
        if chosen == NONE_OF_THESE:
            self._refused += tuple(offered)
            belief = belief.without(self._was_refused)
        else:
            belief = belief.given(offered[chosen].covers)
            is_whole = offered[chosen].option.relation or not offered[chosen].reading.is_lookup
            self._confirmed |= {"entity", "relation"} if is_whole else {"entity"}
        self._interpretation = self._interpretation._replace(belief=belief)

    def _was_refused(self, reading: Reading) -> bool:
        return any(offer.covers(reading) for offer in self._refused)

    def _interpret(self, loose: bool) -> Interpretation:
        """Interpret the latest text, and note what that took for the turn that records it."""
        noted: dict[str, str | None] = {"topic": self._topic}
        if first := self._first_question:
            guess = self.conversation.previous
            found = self._interpreter.second_utterance(first, self.text, self._topic, loose, guess)
            noted["parsed"] = found.text[:MAX_TEXT_LENGTH]
        else:
            previous = self._earlier.previous
            found = self._interpreter.question(self.text, self._topic, loose, previous)
        if found.previous:
            noted["previous"] = dump_previous(found.previous)
            found = self._as_follow_up(found, found.previous)
        self._user_input = self._user_input | noted
        self._may_search_loosely = not loose
        return found

    def _as_follow_up(self, found: Interpretation, previous: Previous) -> Interpretation:
        """Note a name that the user corrects, and doubt what builds on an unconfirmed query."""
        origin, best = self._earlier.origin, next(iter(found.belief.readings), None)
        names_another = best is not None and best.query.entities not in (
            (),
            previous.query.entities,
        )
        if found.is_correction and names_another:
            found = found._replace(unknown_name=found.unknown_name or origin.guessed_name)
        is_unconfirmed = origin.is_guess or previous is not self._earlier.previous
        offered = {offer.reading.query.entities for offer in self._offered}
        is_about_the_options = best is not None and best.is_lookup and offered == {(best.entity,)}
        if is_unconfirmed and found.refers_back and not is_about_the_options:
            found = found._replace(belief=found.belief.doubted(DOUBT))
        return found

    def _set_interpretation(self, found: Interpretation, probability: float) -> None:
        """Adopt an interpretation, which counts as a `retrieve_entity` action."""
        belief = found.belief.without(self._was_refused) if self._refused else found.belief
        for reading in belief.readings if self._context.needs_paths else ():
            belief = belief if reading.path else belief.emptied(reading)
        self._interpretation, self._retrieved = found._replace(belief=belief), None
        if found.small_talk:
            return
        self._last_retrieval = ("empty", "hit", "ambiguous")[min(2, len(found.entities))]
        self._record(
            "retrieve_entity",
            probability,
            entity=named_entity(belief.readings[0]) if belief.readings else None,
            mention=found.text[slice(*found.mention)] or None,
            results=found.entities,
            unknown_name=found.unknown_name or None,
        )

    def _tags(self) -> set[Tag]:
        """Return the conditions that hold now, which decide the actions that are allowed."""
        belief = self._interpretation.belief
        best = belief.readings[0] if belief.readings else None
        of_entity = sum(r.probability for r in belief.readings if best and r.entity == best.entity)
        # If none of the linked entity's relations fits, its name may have matched by coincidence.
        is_doubtful = bool(self._refused) or belief.unknown_relation > 0.5
        holding: dict[Tag, bool] = {
            "missing_slot": belief.unknown_entity > 0.1 or is_doubtful,
            "ambiguous": best is not None and best.probability < _SURE,
            "ambiguous_entity": best is not None and of_entity + belief.unknown_relation < _SURE,
            "retrieved": self._retrieved is not None,
            "in_budget": self._utterances < self._context.turn_budget,
        }
        return {tag for tag, holds in holding.items() if holds}

    def _retrieval_pairs(self, reading: Reading) -> list[tuple[str | None, str | None]]:
        """Return an (entity, relation) pair for each hop. Each is recorded as one retrieval.

        The entity is the first that the hop leaves from. A query that is no lookup has one pair.
        """
        if not reading.is_lookup:
            return [(named_entity(reading), reading.relation or None)]
        hops = self._interpreter.traverser.walk(reading.entity, reading.path[:-1], self._now)
        starts = [reading.entity, *(next(iter(entities_reached(hop)), None) for hop in hops)]
        return list(zip(starts, reading.path, strict=True))

    def _retrieve(self, reading: Reading, probability: float) -> None:
        """Run a reading's query, keep its result for an answer, and record each hop."""
        interpreter, context = self._interpreter, self._context
        try:
            result = Executor(interpreter.graph, interpreter.at, context.zone).run(reading.query)
            self._retrieved = (reading, result)
        except (BudgetError, MixedUnitsError, UnsupportedError) as error:
            # No runner-up takes its place: the question was understood, and has no answer.
            result, self._retrieved = Result([], 0, []), None
            self._interpretation = self._interpretation._replace(belief=Belief((), 0.0, 1.0))
            if isinstance(error, BudgetError):
                asked = describe(
                    reading.query, context.names(interpreter.graph), context.templates.language
                )
                self._failure_text = context.templates.say_over_budget(asked)
        self._last_retrieval = "hit" if result.rows else "empty"
        *earlier, _ = pairs = self._retrieval_pairs(reading)
        hops = interpreter.traverser.walk(reading.entity, reading.path[: len(earlier)], self._now)
        reached = [
            *(recorded_results(edge.far.object for edge in hop) for hop in hops),
            recorded_results(result.answers),
        ]
        for (entity, relation), results in zip(pairs, reached, strict=True):
            self._record(
                "retrieve_relation", probability, entity=entity, relation=relation, results=results
            )

    def _respond(self, action: Action, probability: float, limit: int | None) -> Reply:
        templates, version = self._context.templates, self._context.bundle.version
        names = self._context.names(self._interpreter.graph)
        retrieved, self._retrieved = self._retrieved, None
        if action.kind == "answer" and retrieved:
            return self._answer(*retrieved, probability, limit)
        if action.kind == "clarify":
            writer = OptionWriter(names, templates, self._interpreter.traverser, self._now)
            self._offered, text = writer.write(action.readings, self._interpretation.belief)
            offers = tuple(map(offer_of, self._offered))
            entity = named_entity(action.readings[0])
            self._record("clarify", probability, entity=entity, options=offers)
            starts = {offered.reading.query.entities for offered in self._offered} - {()}
            if not self._refused and len(starts) <= 1:  # a guess must not favour one namesake
                self._remember_guess(action.readings[0].query)
            options = [offered.option for offered in self._offered]
            return Reply("clarify", text, version, options=options)
        self._record(action.kind, probability)
        reason = self._explain_failure()
        if action.kind == "ask_slot":
            return Reply("ask_slot", f"{reason} {templates.ask_slot}".lstrip(), version)
        return Reply("hand_off", f"{reason} {templates.hand_off}".lstrip(), version)

    def _answer(
        self,
        reading: Reading,
        result: Result,
        probability: float,
        limit: int | None,
        teacher: str | None = None,
    ) -> Reply:
        self._record(
            "answer",
            probability,
            entity=named_entity(reading),
            relation=reading.relation or None,
            path=if_several_hops(reading.path),
            results=recorded_results(result.answers),
            query=dump_query(reading.query),
            labelled_by=teacher,
        )
        self._remember(reading, result)
        context = self._context
        names, version = context.names(self._interpreter.graph), context.bundle.version
        reply = write_answer(reading.query, result, names, context.templates, version, limit)
        confidence = None if teacher else round(min(1.0, reading.probability), 3)
        return replace(reply, confidence=confidence, teacher=teacher)

    def _remember(self, reading: Reading, result: Result) -> None:
        found = self._interpretation
        stated = tuple(sorted(found.stated & relations_in(reading.query)))
        origin = Origin(self._id, stated, found.guessed_name(reading))
        self.conversation, self.correction = after_answer(
            self._earlier, previous_of(reading.query, result), origin, found.is_correction
        )

    def _remember_guess(self, query: Query) -> None:
        """Keep an option, or else the next question's "those" would be read as "all"."""
        graph, at = self._interpreter.graph, self._interpreter.at
        result, _ = run_candidate(query, Executor(graph, at, self._context.zone, RANKING_BUDGET))
        self.conversation = Conversation(previous_of(query, result), Origin(is_guess=True))

    def _explain_failure(self) -> str:
        """Return a sentence on why there is no answer, if that is known."""
        belief, words = self._interpretation.belief, self._interpretation.lacking_words
        if self._failure_text or not words:
            return self._failure_text
        if belief.unknown_entity > belief.unknown_relation:
            return self._context.templates.say_unknown_name(words)
        return self._context.templates.say_unknown_relation(words)

    @property
    def _now(self) -> Period:
        return Period.at(self._interpreter.at)

    def _record(self, action: ActionKind, probability: float, **fields: Any) -> None:
        user_input, self._user_input = self._user_input, {}
        fields |= {"probability": probability, "version": self._context.bundle.version}
        self.turns += (Turn(turn=len(self.turns), action=action, **user_input, **fields),)
