"""The templates of the bot's replies. `string.Template` fills them, so names stay plain text."""

from collections.abc import Sequence, Set
from string import Template
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from pliant.models.policy.actions import ActionKind, Tag

MAX_ANSWERS_SPOKEN = 12

_PLACEHOLDERS = {
    "answer": {"entity", "relation", "answers"},
    "selection": {"answers"},
    "because": {"answer", "facts"},
    "fact": {"entity", "relation", "object"},
    "dated": {"fact", "start", "end"},
    "more": {"count"},
    "clarify": {"options"},
    "confirm": {"option"},
    "option": {"entity", "relation"},
    "understood": {"question", "answer"},
    "affirmed": {"question"},
    "denied": {"question"},
    "total": {"answer", "count"},
    "lacking": {"entity", "relation"},
    "unknown_name": {"name"},
    "unknown_words": {"words"},
    "over_budget": {"question"},
    "examples": {"questions"},
    "left_out": {"answer", "facts"},
    "clarify_part": {"question", "options"},
}

_DEFAULT_TAGS: dict[ActionKind, set[Tag]] = {
    "retrieve_entity": {"missing_slot"},
    "retrieve_relation": set(),
    "ask_slot": {"missing_slot", "in_budget"},
    "clarify": {"ambiguous", "in_budget"},
    "answer": {"retrieved"},
    "hand_off": set(),
}


class Templates(Struct, frozen=True, forbid_unknown_fields=True):
    """The `templates` section of the settings: the wording of replies, and the action mask."""

    answer: str = "$entity, $relation: $answers."
    selection: str = "$answers."
    nothing: str = "None that I know of."
    because: str = "$answer From the facts: $facts."
    fact: str = "$entity, $relation: $object"
    dated: str = "$fact ($start – $end)"
    more: str = "and $count more"
    clarify: str = "Which do you mean? $options"
    confirm: str = "Do you mean $option?"
    option: str = "$relation of $entity"
    ask_slot: str = "What is the name of the thing you are asking about?"
    hand_off: str = "I can't answer that, so I'll pass you to a person."
    separator: str = ", "
    tags: dict[ActionKind, frozenset[Tag]] = {}
    """For an action, the conditions under which a policy may take it, in place of the defaults."""
    understood: str = "$question: $answer"
    affirmed: str = "Yes. I checked $question."
    denied: str = "No. I checked $question."
    total: str = "$answer $count in all."
    lacking: str = "I have no $relation for $entity."
    unknown_name: str = "I know no $name."
    unknown_words: str = "I know nothing about “$words”."
    over_budget: str = "Finding $question takes more work than I may do. Can you narrow it down?"
    greeting: str = "Hello. What would you like to know?"
    welcome: str = "Glad to help."
    farewell: str = "Goodbye."
    apology: str = "Sorry. Tell me what you meant, or ask in other words."
    help: str = "I answer questions from a graph of facts, and you can follow up on an answer."
    examples: str = "For example: $questions"
    left_out: str = "$answer I left out what is no number: $facts."
    language: Literal["en", "zh"] = "en"
    """The language in which `$question`, which says what was understood, is written."""
    clarify_part: str = "Which completes “$question”? $options"

    def __post_init__(self) -> None:
        if self.tags.get("hand_off"):
            raise ValueError("`hand_off` can have no tags: it is what is left when all else fails")
        for name, text in asdict(self).items():
            if name == "tags":
                continue
            allowed = _PLACEHOLDERS.get(name, set())
            if unknown := set(Template(text).get_identifiers()) - allowed:
                has = ", ".join(f"${placeholder}" for placeholder in sorted(allowed)) or "none"
                raise ValueError(
                    f"template `{name}` has no placeholder ${min(unknown)} (it has {has})"
                )

    def allows(self, action: ActionKind, holding: Set[Tag]) -> bool:
        return self.tags.get(action, _DEFAULT_TAGS[action]) <= holding

    def say_answer(
        self, entity: str, relation: str, answers: Sequence[str], unseen: int = 0
    ) -> str:
        """`unseen` is the number of further answers that were left out of `answers`."""
        joined = self._join(answers, self.separator, unseen)
        return _fill(self.answer, entity=entity, relation=relation, answers=joined)

    def say_selection(self, answers: Sequence[str], unseen: int = 0) -> str:
        return _fill(self.selection, answers=self._join(answers, self.separator, unseen))

    def say_understood(self, question: str, answer: str) -> str:
        return _fill(self.understood, question=question, answer=answer)

    def say_yes_or_no(self, question: str, is_yes: bool) -> str:
        return _fill(self.affirmed if is_yes else self.denied, question=question)

    def say_total(self, answer: str, count: int) -> str:
        return _fill(self.total, answer=answer, count=count)

    def say_more(self, count: int) -> str:
        return _fill(self.more, count=count)

    def say_lacking(self, entity: str, relation: str) -> str:
        return _fill(self.lacking, entity=entity, relation=relation)

    def say_unknown_name(self, name: str) -> str:
        return _fill(self.unknown_name, name=name)

    def say_unknown_relation(self, words: str) -> str:
        return _fill(self.unknown_words, words=words)

    def say_over_budget(self, question: str) -> str:
        """`question` is the description of the query that was stopped."""
        return _fill(self.over_budget, question=question)

    def say_help(self, questions: Sequence[str]) -> str:
        examples = _fill(self.examples, questions=" ".join(questions))
        return f"{self.help} {examples}" if questions else self.help

    def say_fact(self, entity: str, relation: str, object_: str, start: str, end: str) -> str:
        fact = _fill(self.fact, entity=entity, relation=relation, object=object_)
        return _fill(self.dated, fact=fact, start=start, end=end) if start or end else fact

    def say_because(self, answer: str, facts: Sequence[str]) -> str:
        if not facts:
            return answer
        return _fill(self.because, answer=answer, facts=self._join(facts, "; "))

    def say_left_out(self, answer: str, facts: Sequence[str], unseen: int) -> str:
        return _fill(self.left_out, answer=answer, facts=self._join(facts, "; ", unseen))

    def say_option(self, entity: str, relation: str) -> str:
        return _fill(self.option, entity=entity, relation=relation)

    def say_clarification(self, labels: Sequence[str]) -> str:
        if len(labels) == 1:
            return _fill(self.confirm, option=labels[0])
        return _fill(self.clarify, options=_numbered(labels))

    def say_part(self, frame: str, labels: Sequence[str]) -> str:
        """`frame` is what all the options share, with a gap for the labels."""
        return _fill(self.clarify_part, question=frame, options=_numbered(labels))

    def _join(self, parts: Sequence[str], separator: str, unseen: int = 0) -> str:
        spoken = list(parts[:MAX_ANSWERS_SPOKEN])
        if left_out := len(parts) - len(spoken) + unseen:
            spoken.append(self.say_more(left_out))
        return separator.join(spoken)


CHINESE = Templates(
    answer="$entity的$relation：$answers",
    selection="$answers。",
    nothing="据我所知没有。",
    because="$answer 依据：$facts。",
    fact="$entity的$relation：$object",
    more="另有$count项",
    clarify="您想问的是哪一个？$options",
    confirm="您想问的是$option吗？",
    option="$entity的$relation",
    ask_slot="请问您问的是哪一个？请告诉我它的名称。",
    hand_off="这个问题我回答不了，正在为您转接人工。",
    separator="、",
    understood="$question：$answer",
    affirmed="是的。我查的是：$question。",
    denied="不是。我查的是：$question。",
    total="$answer 共$count项。",
    lacking="我没有$entity的$relation信息。",
    unknown_name="我不知道“$name”。",
    unknown_words="我没有关于“$words”的信息。",
    over_budget="查询“$question”的计算量超出了限制，请缩小范围。",
    greeting="您好，请问您想了解什么？",
    welcome="很高兴能帮到您。",
    farewell="再见。",
    apology="抱歉。请告诉我您的意思，或者换个问法。",
    help="我根据知识图谱回答问题，您也可以接着追问。",
    examples="例如：$questions",
    left_out="$answer 以下不是数值，未计入：$facts。",
    language="zh",
    clarify_part="您想问的“$question”是指哪一个？$options",
)
LANGUAGES = {"en": Templates(), "zh": CHINESE}


def in_language(language: str, given: Templates) -> Templates:
    """Return a language's templates, keeping those of `given` that differ from the defaults."""
    defaults = asdict(LANGUAGES["en"])
    changed = {name: value for name, value in asdict(given).items() if value != defaults[name]}
    return replace(LANGUAGES[language], **changed)


def _numbered(labels: Sequence[str]) -> str:
    return " ".join(f"({n}) {label}" for n, label in enumerate(labels, 1))


def _fill(template: str, **values: object) -> str:
    return Template(template).safe_substitute(values)
