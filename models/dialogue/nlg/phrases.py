"""The phrases from which a query is put into words, and the little English grammar they need."""

import re

# Each entry is a `str.format` pattern in English and in Chinese. A "clause" follows a plural noun
# in English ("phones with NFC") and comes before the noun in Chinese.
_PHRASES = {
    # Items and paths
    "things": ("things", "对象"),
    "subjects": ("things that have any {labels}", "记有{labels}的对象"),
    "among": ("those of {entities}", "{entities}之中"),
    "filtered": ("{items} {clause}", "{clause}的{items}"),
    "filtered_among": ("those of {entities} {clause}", "{entities}中{clause}者"),
    "identity": ("identity", "本身"),
    "forward": ("{label} of {owner}", "{owner}的{label}"),
    "forward_verb": ("what {owner} {verb}", ""),
    "inverse": ("{things} whose {label} is {owner}", "{label}是{owner}的{things}"),
    "inverse_of_item": ("{things} with it as {label}", "以其为{label}的{things}"),
    "inverse_verb": ("{things} that {verb} {owner}", ""),
    "start": ("start date of {column}", "{column}的开始日期"),
    "end": ("end date of {column}", "{column}的结束日期"),
    # Columns
    "count": ("number of {column}", "{column}的数量"),
    "bare_count": ("number", "数量"),
    "sum": ("total {column}", "{column}的总和"),
    "avg": ("average {column}", "{column}的平均值"),
    "min": ("lowest {column}", "{column}的最小值"),
    "max": ("highest {column}", "{column}的最大值"),
    "distinct": ("different {column}", "{column}（去重）"),
    "each_with": ("{items}, each with its {columns}", "{items}及其{columns}"),
    "per": ("{answer}, per {key}", "{answer}，按{key}分组"),
    "having": ("{answer}, keeping those {clause}", "{answer}，只保留{clause}的"),
    # Comparisons
    "=": ("{operand}", "是{operand}"),
    "!=": ("not {operand}", "不是{operand}"),
    "<": ("under {operand}", "低于{operand}"),
    "<=": ("at most {operand}", "不超过{operand}"),
    ">": ("over {operand}", "高于{operand}"),
    ">=": ("at least {operand}", "不低于{operand}"),
    "date<": ("before {operand}", "早于{operand}"),
    "date<=": ("no later than {operand}", "不晚于{operand}"),
    "date>": ("after {operand}", "晚于{operand}"),
    "date>=": ("no earlier than {operand}", "不早于{operand}"),
    "contains": ("text containing {operand}", "包含{operand}"),
    "starts_with": ("text starting with {operand}", "以{operand}开头"),
    "ends_with": ("text ending with {operand}", "以{operand}结尾"),
    "subquery": ("the {query}", "{query}"),
    "brackets": ("({text})", "（{text}）"),
    # Clauses
    "compare": ("whose {column} is {test}", "{column}{test}"),
    "compare_item": ("that are {test}", "本身{test}"),
    "compare_verb": ("that {verb} {operand}", ""),
    "compare_inverse": ("that are {label} of {operand}", "是{operand}的{label}"),
    "some_compare": ("with some {column} that is {test}", "有{column}{test}"),
    "no_compare": ("with no {column} that is {test}", "没有{column}{test}"),
    "has": ("with {column}", "有{column}"),
    "no_has": ("without {column}", "没有{column}"),
    "some": ("at least once {clause}", "至少一次{clause}"),
    "not": ("except those {clause}", "不满足{clause}"),
    "some_same": ("that share their {column} with one {clause}", "与某个{clause}者{column}相同"),
    "no_same": ("that share their {column} with none {clause}", "与所有{clause}者{column}都不同"),
    "all": (" and ", "且"),
    "any": (" or ", "或"),
    "comma": (", ", "、"),
    "and": (" and ", "和"),
    # Yes or no
    "ask": ("whether there are any {answer}", "是否存在{answer}"),
    "ask_has": ("whether {entity} has {column}", "{entity}是否有{column}"),
    "ask_compare": ("whether the {column} is {test}", "{column}是否{test}"),
    "ask_entity": ("whether {entity} is among things {clause}", "{entity}是否满足：{clause}"),
    # Order and paging
    "lowest": ("lowest {column}", "{column}最低"),
    "highest": ("highest {column}", "{column}最高"),
    "earliest": ("earliest {column}", "{column}最早"),
    "latest": ("latest {column}", "{column}最晚"),
    "sorted": ("{answer}, {extreme} first", "{answer}，{extreme}的在前"),
    "best": ("{answer}, for the {extreme}", "{answer}，取{extreme}的"),
    "best_item": ("{answer} with the {extreme}", "{answer}，取{extreme}的"),
    "top": ("{answer}, top {last} by {extreme}", "{answer}，取{extreme}的前{last}名"),
    "place": ("{answer}, number {first} by {extreme}", "{answer}，取{extreme}的第{first}名"),
    "places": (
        "{answer}, numbers {first} to {last} by {extreme}",
        "{answer}，取{extreme}的第{first}至{last}名",
    ),
    "from_place": (
        "{answer}, {extreme} first, from number {first}",
        "{answer}，{extreme}的在前，从第{first}名起",
    ),
    "offset": ("{answer}, after the first {count}", "{answer}，跳过前{count}项"),
    "limit": ("{answer}, at most {count} shown", "{answer}，最多显示{count}项"),
    # Time
    "ever": ("{answer}, at any time", "{answer}（不限时间）"),
    "in": ("{answer}, in {start}", "{answer}（{start}期间）"),
    "before": ("{answer}, before {end}", "{answer}（{end}之前）"),
    "since": ("{answer}, from {start} on", "{answer}（{start}起）"),
    "between": ("{answer}, from {start} to before {end}", "{answer}（{start}起，{end}之前）"),
}
PHRASES = {
    language: {key: patterns[index] for key, patterns in _PHRASES.items()}
    for index, language in enumerate(("en", "zh"))
}

_VERBAL = re.compile(r"[a-z]+( [a-z]+)* (to|by|in|at|for|of|on|with|from)")
_VERBS = frozenset(
    """borders causes cites contains employs follows funds has includes knows leads likes loves
    makes manages mentors operates owns precedes produces replaces requires runs sells succeeds
    supervises supplies supports teaches treats uses""".split()  # noqa: SIM905
)
_IRREGULAR_PLURALS = {"person": "people", "child": "children", "man": "men", "woman": "women"}
_UNCOUNTED = frozenset(["people", "staff", "data", "children", "men", "women"])
_AUXILIARIES = {"is": "are", "was": "were", "has": "have"}


def plural(noun: str) -> str:
    """Return the plural of an English noun phrase. Any other text is left as it is.

    >>> plural("city"), plural("head coach"), plural("Person"), plural("cars"), plural("手机")
    ('cities', 'head coaches', 'people', 'cars', '手机')
    """
    head, of, rest = noun.partition(" of ")
    first, space, last = head.rpartition(" ")
    if not re.fullmatch("[A-Za-z][a-z]+", last) or last.lower() in _UNCOUNTED:
        return noun
    if last.lower() in _IRREGULAR_PLURALS:
        last = _IRREGULAR_PLURALS[last.lower()]
    elif last.endswith(("ss", "us", "x", "ch", "sh")):
        last += "es"
    elif re.search("[^aeiou]y$", last):
        last = last[:-1] + "ies"
    elif not last.endswith("s"):
        last += "s"
    return first + space + last + of + rest


def is_verbal(label: str) -> bool:
    """Return whether a label reads as a verb, as "owns", "reports to" and "directed by" do."""
    return _VERBAL.fullmatch(label) is not None or label in _VERBS


def conjugate(label: str, is_plural: bool) -> str:
    """Return a verbal label as the predicate of a sentence.

    >>> conjugate("reports to", True), conjugate("directed by", False), conjugate("owns", True)
    ('report to', 'is directed by', 'own')
    """
    verb, _, rest = label.partition(" ")
    if verb in _AUXILIARIES:
        return f"{_AUXILIARIES[verb] if is_plural else verb} {rest}".rstrip()
    if not verb.endswith("s") or verb.endswith("ss") or rest == "of":
        return f"{'are' if is_plural else 'is'} {label}"
    if not is_plural:
        return label
    stem = re.sub("(?<=..)ies$", "y", verb)
    return re.sub("(?<=ch|sh|ss|go)es$|s$", "", stem) + label.removeprefix(verb)
