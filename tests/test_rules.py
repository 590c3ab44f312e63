"""Runs each rule's example. The rule must decide there, and be missed if it is taken away."""

import pytest
from support import parse

from spark_cli.core.answer import decide, places

TABLES = [(places, "RULES"), (decide, "FOR_SURE"), (decide, "FOR_DOUBTFUL")]
RULES = {rule.name: rule for module, table in TABLES for rule in getattr(module, table)}

ONE, TWO = {"a": 1}, {"a": 2}
# For each rule's example: the records, the exit code, and the kinds of its problems.
GIVES = {
    "announced": ([ONE], 0, ""),
    "reasoning": ([], 1, "warning"),
    "fenced code": ([], 1, "warning"),
    "nested": ([], 1, "warning"),
    "unfenced code": ([], 1, "warning"),
    "not JSON": ([], 1, "warning"),
    "list in text": ([], 1, "warning"),
    "starts its line": ([ONE], 0, ""),
    "empty braces": ([], 1, "warning"),
    "ends its line": ([ONE], 0, ""),
    "may be an example": ([ONE], 0, ""),
    "draft": ([TWO], 0, ""),
    "earlier answer": ([TWO], 0, ""),
    "may not be last": ([TWO], 0, ""),
    "late": ([TWO], 0, ""),
    "answer": ([ONE], 0, ""),
    "too long for an example": ([{"value": n} for n in range(1, 6)], 0, ""),
    "unfinished": ([], 1, "warning"),
    "more than JSON": ([], 1, "warning"),
    "tagged": ([ONE], 0, ""),
    "broken list": ([], 1, "warning"),
    "list among words": ([], 1, "warning"),
    "sibling": ([ONE, TWO], 0, ""),
    "odd neighbour": ([{"a": 2, "b": 3}], 0, "warning"),
    "leftover": ([ONE], 1, "malformed"),
    "only answer": ([ONE], 0, ""),
    "empty answer": ([{}], 0, ""),
    "undecided": ([ONE], 0, ""),
    "cut off": ([ONE], 3, "malformed"),
    "look-alike": ([ONE], 0, "warning"),
    "example": ([], 1, "warning"),
}


@pytest.fixture(autouse=True)
def few_values_are_held(monkeypatch):
    monkeypatch.setattr(decide, "MOST_VALUES", 4)


def run(rule, monkeypatch, applies):
    """The example, with another condition in the rule's place. The last rule of a table stays."""
    with monkeypatch.context() as patch:
        for module, table in TABLES:
            rules = getattr(module, table)
            changed = [
                each if each is not rule else rule._replace(applies=applies) for each in rules
            ]
            patch.setattr(module, table, changed)
        return parse(rule.example, extract=True, last="--last" in rule.reason)


def test_every_rule_has_its_result_here():
    assert GIVES.keys() == RULES.keys()


@pytest.mark.parametrize("name", RULES)
def test_a_rule_decides_its_example(name, monkeypatch):
    rule, answers = RULES[name], []
    result = run(
        rule, monkeypatch, lambda *facts: answers.append(rule.applies(*facts)) or answers[-1]
    )
    kinds = " ".join(problem.kind for problem in result.problems)
    assert any(answers)
    assert (result.records, result.end.exit_code, kinds) == GIVES[name]


@pytest.mark.parametrize("name", sorted(RULES.keys() - {getattr(*t)[-1].name for t in TABLES}))
def test_a_rule_is_needed(name, monkeypatch):
    rule = RULES[name]
    without = run(rule, monkeypatch, lambda *facts: False)
    assert without.outcome != run(rule, monkeypatch, rule.applies).outcome


@pytest.mark.parametrize(
    ("name", "line", "quoted"),
    [
        ("reasoning", 2, '{"a": 1}'),
        ("fenced code", 2, '{"a": 1}'),
        ("nested", 2, '{"a": 1}'),
        ("unfenced code", 1, '{"a": 1}'),
        ("list in text", 1, '["a", "b"]'),
        ("example", 1, "{a: 1}"),
    ],
)
def test_a_reply_with_no_answer_names_what_was_passed_over(name, line, quoted):
    (problem,) = parse(RULES[name].example, extract=True).problems
    assert (problem.line, problem.text) == (line, quoted)
    assert problem.reason.endswith(f"{quoted} on line {line} was passed over: {RULES[name].reason}")
