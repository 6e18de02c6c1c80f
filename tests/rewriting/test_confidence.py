"""An edit's confidence covers the whole path to what it pastes."""

import pytest
from support.marks import unmark
from support.toy import tag

from decontext import Chain, Mention, Resolution
from decontext.markup.parse import parse
from decontext.rewriting.plan import Rules, plan_edits


@pytest.mark.parametrize(
    ("least", "expected"), [(0, [("the old water tank", 0.45)]), (0.5, [("the pump", 0.9)]), (0.95, [])]
)
def test_a_weak_link_neither_renames_nor_silences_a_chain(least, expected):
    text, ((tank, pump, it),) = unmark("{1 The old water tank} leaks. {1 The pump} leaks. Fix {1 it}.")
    chain = Chain((Mention(*tank), Mention(*pump, 0, 0.5), Mention(*it, 1, 0.9)))
    edits = plan_edits(parse(text, "text"), Resolution((chain,), tag(text)), Rules(min_confidence={"pronoun": least}))
    assert [(edit.text, edit.confidence) for edit in edits] == expected


@pytest.mark.parametrize(("confidence", "edits"), [(0.4, 0), (0.6, 1)])
def test_a_missing_threshold_is_the_default_of_its_kind(confidence, edits):
    text, ((pump, it),) = unmark("{1 The pump} leaks. Fix {1 it}.")
    resolution = Resolution((Chain((Mention(*pump), Mention(*it, 0, confidence))),), tag(text))
    assert len(plan_edits(parse(text, "text"), resolution, Rules(min_confidence={"noun_phrase": 0}))) == edits
