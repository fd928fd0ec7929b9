import pytest

from pliant.models.graph.elements import Entity, Relation
from pliant.streams.client.dry_run import DryRun

EX, RDFS = "http://example.org/", "http://www.w3.org/2000/01/rdf-schema#"
ALIAS = "<http://www.w3.org/2004/02/skos/core#altLabel>"
TURTLE = f"""@prefix : <{EX}> . @prefix rdfs: <{RDFS}> .
:heat a :Film ; rdfs:label "Hitze"@de, "Heat"@en ; :scoredBy :Elliot_G ; :minutes 170 ;
  :award [ :year "1996" ] .
:scoredBy rdfs:label "composer" ; rdfs:subPropertyOf :crew ; rdfs:domain :Film .
"""


@pytest.fixture
def send(system, tmp_path):
    def send_file(name, content, *options):
        (tmp_path / name).write_text(content)
        return system.cli("send", "graph", tmp_path / name, *options, check=False)

    return send_file


def dry_run(system):
    return DryRun(system.log, system.settings.zone)


def facts(system):
    return {
        " ".join(map(str, triple)).replace(EX, "") for triple in dry_run(system).current_facts()
    }


def test_turtle_gives_names_parents_and_values_and_loads_twice_alike(system, send):
    for _ in range(2):
        assert send("g.ttl", TURTLE).returncode == 0
    assert facts(system) == {
        "heat scoredBy Elliot_G",
        "heat minutes 170",
        "heat award _:g.ttl#0",
        "_:g.ttl#0 year 1996",
    }
    graph = dry_run(system).graph
    assert graph.entity(EX + "heat") == Entity(EX + "heat", "Heat", ("Hitze",), "Film")
    assert graph.taxonomy[EX + "scoredBy"] == Relation(EX + "scoredBy", "composer", EX + "crew")
    system.settle()
    assert (
        system.bot().start().say("who is the composer of Heat").text == "Heat, composer: Elliot G."
    )


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_line_ends_change_no_fact(system, send, end):
    files = {
        "g.ttl": f'<{EX}a> <{EX}r> """two\nlines""" .\n',
        "g.rdfp": f'TX .\nA <{EX}b> <{EX}r> "x" .\nTC .\n',
        "g.csv": 'subject,relation,value\nc,r,"two\nlines"\n',
    }
    for name, content in files.items():
        assert send(name, content.replace("\n", end)).returncode == 0
    assert facts(system) == {"a r two\nlines", "b r x", "c r two\nlines"}


def test_rows_that_share_a_line_with_a_transaction_are_not_lost_in_silence(send):
    done = send("g.rdfp", f'TX . A <{EX}b> <{EX}r> "x" . TC .\n')
    assert (done.returncode, "line 1: has more after TX" in done.stderr) == (1, True)


def test_a_syntax_error_names_its_line(system, send):
    done = send("g.ttl", TURTLE + ":a :b")
    assert (done.returncode, "g.ttl, line 5" in done.stderr, facts(system)) == (1, True, set())
    done = send("g.nt", f'<{EX}a> <{EX}r> .\r\n# note\r\n<{EX}a> <{EX}r> "x" .\r\n')
    assert (done.returncode, "g.nt, line 1" in done.stderr, facts(system)) == (1, True, {"a r x"})


def test_a_patch_applies_only_what_commits(system, send):
    send("g.ttl", TURTLE)
    patch = f"""H id <urn:x> .
TX .
PA "ex" <{EX}> .
D <{EX}heat> <{EX}minutes> "170"^^<http://www.w3.org/2001/XMLSchema#integer> .
A <{EX}heat> <{EX}minutes> "171" <{EX}graph> .
A <{EX}heat> {ALIAS} "Showdown" .
A <_:b1> <{EX}r> _:b2 .
TC .
TX .
A <{EX}heat> <{EX}aborted> "x" .
TA .
TX .
A <{EX}heat> <{EX}unfinished> "x" .
"""
    before, done = facts(system), send("g.rdfp", patch)
    assert "line 13: begins a transaction that never commits" in done.stderr
    assert facts(system) ^ before == {"heat minutes 170", "heat minutes 171", "_:b1 r _:b2"}
    assert dry_run(system).graph.entity(EX + "heat").names == ("Heat", "Hitze", "Showdown")


def table(count, changed=0):
    return "id,price\n" + "".join(f"p{n},{n + 1 + 100 * (n < changed)}\n" for n in range(count))


def test_a_snapshot_ends_what_the_export_lacks_and_a_dry_run_only_shows_it(system, send):
    send("t.csv", table(30), "--id", "id")
    options, before = ("--id", "id", "--snapshot"), facts(system)
    shown = send("t.csv", table(29, changed=1), *options, "--dry-run").stdout
    assert "1 would begin and 2 end" in shown
    assert facts(system) == before
    send("t.csv", table(29, changed=1), *options)
    system.settle()
    stored = {f"{fact['subject']} price {fact['value']}" for fact in system.cli_json("facts")}
    assert stored ^ before == {"p0 price 1", "p0 price 101", "p29 price 30"}


@pytest.mark.parametrize(
    ("export", "cause"),
    [(table(5), "would end 25 of 30 facts"), (table(29) + "p29,1,2\n", "those lines")],
)
def test_a_snapshot_that_looks_like_an_accident_sends_nothing(system, send, export, cause):
    send("t.csv", table(30), "--id", "id")
    done = send("t.csv", export, "--id", "id", "--snapshot")
    assert (done.returncode, cause in done.stderr, len(facts(system))) == (1, True, 30)
    send("t.csv", table(5), "--id", "id", "--snapshot", "--force")
    assert len(facts(system)) == 5
