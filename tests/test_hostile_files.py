"""Small files that ask for huge work, under a cap on memory and on processor time."""

import resource
import subprocess

import pytest

from tests.journeys.server import SAMEWISE

pytestmark = pytest.mark.slow

PEOPLE = "name,city\nAnn Lee,Oslo\nAnn Lea,Oslo\n"


def aliases():
    lines = [f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}0]" for n in range(1, 30)]
    return "\n".join(["a0: &a0 [0]", *lines])


def resolve(folder, files, *arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    command = [SAMEWISE, "resolve", "--out", "out", *arguments]
    return subprocess.run(command, cwd=folder, preexec_fn=cap, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("make", "arguments", "cause"),
    [
        pytest.param(lambda: '{"a":' * 200_000, "f", "nest", id="json lines"),
        pytest.param(lambda: "[" * 10**6, "p.csv --config f", "nesting", id="deep settings"),
        pytest.param(aliases, "p.csv --graded-rules f", "aliases", id="aliases"),
        pytest.param(lambda: "[" * 10**6, "p.csv --decisions f", "decisions", id="deep decisions"),
        pytest.param(str, f"p.csv --rule {'(' * 900}name", "nest", id="deep rule"),
    ],
)
def test_it_is_refused_with_its_cause(tmp_path, make, arguments, cause):
    done = resolve(tmp_path, {"f": make(), "p.csv": PEOPLE}, *arguments.split())
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert cause in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("patterns", "exit_code"),
    [(["(a+)+$", "(a|aa)*b", "a*b|a", r"\C"], 0), (["((a{999}){999}){999}"], 1), ([r"(a*)\1"], 1)],
    ids=["those that make backtracking run away", "huge", "back-reference"],
)
def test_no_regular_expression_runs_away(tmp_path, patterns, exit_code):
    term = "kind: similar, attribute: name, threshold: 0.5, tokenizer: regex"
    clauses = "".join(f"\n  - terms: [{{{term}, pattern: '{each}'}}]" for each in patterns)
    people = PEOPLE + "".join(f"Ж{n}{'a' * 130_000}c,Rome\n" for n in range(5))
    files = {"p.csv": people, "f": f"format: 1\nblocking:\n  clauses:{clauses}"}
    done = resolve(tmp_path, files, "p.csv", "--config", "f")
    assert (done.returncode, "Traceback" in done.stderr) == (exit_code, False), done.stderr
    assert ("is not valid" in done.stderr) == bool(exit_code)
