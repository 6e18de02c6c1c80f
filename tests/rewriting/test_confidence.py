"""An edit's confidence is its own link times the weakest link on the way to what it pastes."""

from dataclasses import replace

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


def biography(links):
    """A text of one chain, from each sentence's subject and the antecedent and confidence of its link."""
    text, (spans,) = unmark(" ".join(f"{{1 {subject}}} leaks." for subject, *_ in links))
    names = {"Ann", "Lee"}
    tokens = tuple(replace(t, tag="NNP") if text[t.start : t.end] in names else t for t in tag(text))
    chain = Chain(tuple(Mention(*span, *link) for span, (_, *link) in zip(spans, links, strict=True)))
    edits = plan_edits(parse(text, "text"), Resolution((chain,), tokens), Rules(min_confidence={"pronoun": 0.8}))
    return [(edit.text, edit.confidence) for edit in edits]


def test_confidence_lasts_to_the_end_of_a_long_chain():
    edits = biography([("Ann Lee",), *(("She", index, 0.95) for index in range(1000))])
    assert edits == [("Ann Lee", 0.95)] + [("Ann Lee", 0.902)] * 999


def test_a_repeated_name_is_a_fresh_anchor():
    links = [("Ann Lee",), ("She", 0, 0.3), ("Lee", 1, 0.9), ("She", 2, 0.4), ("Lee", 3, 0.2), ("She", 4, 1.0)]
    assert biography(links) == [("Ann Lee", 0.9)]


def test_a_near_antecedent_is_found_behind_many_better_ones():
    far = [(f"The very old pump{index}", index - 1 if index else None, 1.0) for index in range(20)]
    assert biography([*far, ("The valve", 19, 0.2), ("It", 20, 0.9)]) == [("The valve", 0.9)]
