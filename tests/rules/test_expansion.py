"""What client 2.1.358 did with each line of a skill that was given two arguments."""

import pytest

from claude_lint.client.expansion import POSITIONAL_ARGUMENT, SPARED_AWK
from claude_lint.client.inlining import COMMAND
from claude_lint.rules.skills.accidental_expansion.snippets import commands_in_examples, snippet_parameters

KEPT = [
    "awk '{print $1}'",
    "awk '{ print $1 }'",
    "awk '{print $1, $0}'",
    "awk -F, '{print $0}'",
    "awk -F'|' '{print $1}'",
    "${1:-x} $1K $1_x $1.5 $0.01 $1,000",
]
REPLACED = [
    "awk '{s+=$1}'",
    "awk '/a/ {print $1}'",
    "awk '{print $1;}'",
    "awk '{print $1 \"x\"}'",
    "awk '{print $NF, $1}'",
    'awk "{print $1}"',
    "gawk -v a=b '{print $1}'",
    "foo '{print $1}'",
    "$0.name",
    "$$1",
    "$1,00",
]


@pytest.mark.parametrize("line", KEPT + REPLACED)
def test_which_arguments_are_replaced(line):
    assert bool(POSITIONAL_ARGUMENT.search(SPARED_AWK.sub("", line))) == (line in REPLACED)


def test_which_commands_run():
    line = "a !`one` b x!`two` c `!`three`` d `` !`four` `` e (!`five`) \\!`six`"
    assert [match[0] for match in COMMAND.finditer(line)] == ["!`one`", "!`four`"]


@pytest.mark.parametrize(
    ("snippet", "owners"),
    [
        ('size() { du "$1"; }\nsize $0', ["shell function"]),
        ('function size {\n  if true; then\n    du "$1"\n  fi\n}\nsize $0', ["shell function"]),
        ('#!/bin/sh\ndu "$1"', ["shell script"]),
        ("awk -F':' '\n  { print $1 }\n' $0", ["awk program"]),
        ("awk '{print $NF}' $0 | grep '$1'", []),
    ],
)
def test_whose_parameter_it_is(snippet, owners):
    assert [each.owner for each in snippet_parameters(f"Use $ARGUMENTS.\n\n```sh\n{snippet}\n```\n")] == owners


def test_a_template_that_is_filled_in_is_no_example():
    fence = "\n\n````markdown\n```!\ndate\n```\n````\n"
    assert [len(list(commands_in_examples(lead + fence))) for lead in ("Write one so:", "Use this template:")] == [1, 0]
