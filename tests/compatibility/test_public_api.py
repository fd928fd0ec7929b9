"""What a release offered its users is still offered. Never rewrite a snapshot: add another."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SNAPSHOTS = sorted((HERE.parent / "fixtures" / "public-api").glob("*.json"))


def output_of(program, *arguments):
    return subprocess.check_output([sys.executable, HERE / program, *arguments], text=True)


def accepts_every_call(current, released):
    """Return whether each call that fitted the released signature also fits the current one."""

    def split(signature):
        positional, _, by_keyword = signature.partition("*")
        return positional.replace(",", " ").split(), by_keyword.replace(",", " ").split()

    def names(parameters):
        return [parameter.rstrip("=") for parameter in parameters]

    (old_positional, old_keyword), (new_positional, new_keyword) = split(released), split(current)
    old, new = old_positional + old_keyword, new_positional + new_keyword
    return (
        names(new_positional)[: len(old_positional)] == names(old_positional)
        and set(names(old)) <= set(names(new))
        and all(parameter.endswith("=") or parameter in old for parameter in new)
    )


@pytest.fixture(scope="module")
def current():
    return json.loads(output_of("public_surface.py"))


@pytest.fixture(params=SNAPSHOTS, ids=lambda path: path.stem)
def released(request):
    return json.loads(request.param.read_text())


@pytest.mark.parametrize("part", ["python", "commands", "settings", "routes"])
def test_nothing_that_was_released_is_gone(current, released, part):
    assert sorted(set(released[part]) - set(current[part])) == []


def test_every_released_call_is_still_accepted(current, released):
    broken = {}
    for name, old in released["python"].items():
        new = current["python"].get(name, old)
        if new != old and (None in (new, old) or not accepts_every_call(new, old)):
            broken[name] = f"({old}) became ({new})"
    assert broken == {}


@pytest.mark.parametrize(
    ("signature", "is_compatible"),
    [
        ("a=, b=, new=, *, other=, c=", True),
        ("a, b=, c=", True),
        ("renamed, b=, *, c=", False),
        ("a, new=, b=, *, c=", False),
        ("a, *, b=, c=", False),
        ("a, b, *, c=", False),
        ("a, b=", False),
        ("a, b=, *, c=, required", False),
    ],
)
def test_a_signature_may_only_grow(signature, is_compatible):
    assert accepts_every_call(signature, "a, b=, *, c=") == is_compatible


def test_a_program_written_for_861fb8a_prints_what_it_did_then(tmp_path):
    assert output_of("program_861fb8a.py", tmp_path).splitlines() == [
        "Heat, director: Michael Mann.",
        "Heat, budget: 60 million USD.",
        "composer of Heat",
        "Heat, composer: Elliot Goldenthal.",
        "True",
        "answer composer True",
    ]
