import pytest

from pliant import InputError, Settings
from pliant.adapters.settings import load_settings
from pliant.models.online.examples import ShiftSettings
from pliant.streams.events.internal import ControllerSettings, JoinerSettings


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "pliant.yaml").write_text(text, encoding=encoding)
    return load_settings(tmp_path / "pliant.yaml")


@pytest.mark.parametrize("text", ["", "# nothing yet", "rule:\n  # answer_above: 0.9"])
def test_nothing_means_the_defaults(tmp_path, text):
    assert load(tmp_path, text) == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reads_the_file_as_editors_save_it(tmp_path, encoding):
    settings = load(
        tmp_path, "rule:\r\n  answer_above: 9e-1\r\ntemplates: {hand_off: 抱歉}", encoding
    )
    assert (settings.rule.answer_above, settings.templates.hand_off) == (0.9, "抱歉")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("encodr: ngram", "unknown key `encodr`; did you mean `encoder`?"),
        ("encodr:", "unknown key `encodr`"),
        ("rule: {answer_above: 2}", "rule.answer_above"),
        ("rule: {answer_above: .nan}", "rule.answer_above"),
        ("timezone: Mars/Olympus", "Mars/Olympus"),
        ("templates: {answer: $nope}", "no placeholder $nope"),
        ("kafka: {prefix: a/b}", "not a legal topic name"),
        ("kafka: {topics: {feedback: rewards}}", "both named rewards"),
        ("kafka: {topics: {feedbak: x}}", "feedbak"),
        ("encoder: ngram\nencoder: english", "duplicate key"),
        ("a: [", "not valid YAML"),
        ("- a", "Expected `object`"),
        ("encoder: 2026-13-45", "not valid YAML"),
        ("encoder: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("[" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=r"pliant\.yaml") as raised:
        load(tmp_path, text)
    assert cause in str(raised.value)


def error_of(tmp_path, text):
    with pytest.raises(InputError) as raised:
        load(tmp_path, text)
    return str(raised.value).removeprefix(f"{tmp_path / 'pliant.yaml'}: ")


@pytest.mark.parametrize("controller", ["controller", "steward"])
@pytest.mark.parametrize("joiner", ["joiner", "scorer"])
def test_a_section_with_two_names_is_read_under_either(tmp_path, controller, joiner):
    text = f"{controller}: {{shifts: {{sample: 64}}}}\n{joiner}: {{feedback_hours: 2}}"
    settings = load(tmp_path, text)
    assert (settings.controller.shifts.sample, settings.joiner.feedback_hours) == (64, 2)
    assert load(tmp_path, f"{controller}:\n{joiner}:") == Settings()


def test_python_code_can_use_the_fields_steward_and_scorer():
    controller = ControllerSettings(shifts=ShiftSettings(sample=64))
    joiner = JoinerSettings(feedback_hours=2)
    settings = Settings(steward=controller, scorer=joiner)
    assert settings.steward is settings.controller is controller
    assert settings.scorer is settings.joiner is joiner


@pytest.mark.parametrize(
    ("names", "content", "message"),
    [
        (("controller", "steward"), "{gat: {}}", "unknown key `%s.gat`; did you mean `gate`?"),
        (("controller", "steward"), "{shifts: {user_share: 2}}", " - at `%s.shifts.user_share`"),
        (("controller", "steward"), "3", " - at `%s`"),
        (("joiner", "scorer"), "{rewards: {zzz: 1}}", "`%s.rewards.zzz`; the keys here are answer"),
        (("joiner", "scorer"), "{feedback_hours: soon}", " - at `%s.feedback_hours`"),
    ],
)
def test_an_error_names_a_section_as_the_file_does(tmp_path, names, content, message):
    for name in names:
        assert message % name in error_of(tmp_path, f"{name}: {content}")


@pytest.mark.parametrize(
    ("typo", "hint"),
    [
        ("controler", "controller"),
        ("stewart", "controller"),
        ("joinr", "joiner"),
        ("scorers", "joiner"),
    ],
)
def test_a_hint_suggests_the_preferred_name(tmp_path, typo, hint):
    assert error_of(tmp_path, f"{typo}: {{}}") == f"unknown key `{typo}`; did you mean `{hint}`?"


def test_the_list_of_keys_has_only_the_preferred_names(tmp_path):
    keys = error_of(tmp_path, "zzz: 1").partition("the keys here are ")[2].split(", ")
    assert {"controller", "joiner", "steward", "scorer"} & set(keys) == {"controller", "joiner"}


@pytest.mark.parametrize(("name", "other"), [("controller", "steward"), ("joiner", "scorer")])
def test_giving_both_names_of_a_section_is_an_error(tmp_path, name, other):
    assert error_of(tmp_path, f"{other}: {{}}\n{name}: {{}}") == (
        f"`{name}` and `{other}` are two names for the same section; "
        f"put all its keys under `{name}`"
    )
