"""Invariants that hold for any text, any tags and any chains, however wrong."""

from dataclasses import asdict
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import replay
from support.toy import tag

from decontext import Chain, Mention, Resolution, Token
from decontext.markup.parse import parse
from decontext.networks.span_ranking.tagger import TAGS
from decontext.rewriting.edits import apply_edits
from decontext.rewriting.kinds import may_apply, same_for_all
from decontext.rewriting.plan import Planner, Rules, plan_edits

PROSE = ["the pump", "The pump", "a red valve", "Tom's", "it", "It's", "its", "they are", "them", "her", "this", "."]
NOISE = [
    *"my called v. E. (k) # Q: following many not".split(),
    *"a of and own , ( ) \" ' - é 😀 $5 $it$ `it` * ** _ \\* [ ](u)".split(),
    *"&amp; &lt; <b> </b> <code>it</code> <p> > |".split(),
    *["\n", "\n\n", "\r\n", "\t", "\n```\nit\n```\n", "http://example.org/it", "\u00a0"],
]
PARTS = st.lists(st.tuples(st.sampled_from(PROSE * 3 + NOISE), st.sampled_from([" ", " ", " ", ""])), max_size=25)
RULES = st.builds(
    Rules,
    mode=st.sampled_from(["pronoun", "coreference"]),
    verbatim=st.booleans(),
    min_confidence=st.just(same_for_all(0)),
    max_words=st.integers(1, 12),
    scope=st.sampled_from(["all", "sentence"]),
)


@st.composite
def readings(draw):
    source = "The pump leaks. " + "".join(word + gap for word, gap in draw(PARTS))
    view = parse(source, draw(st.sampled_from(["text", "html", "markdown"])))
    if draw(st.booleans()):
        view = view.under_title(draw(st.sampled_from(["The Pump Of Mine", "my *pump* & it", None])))
    generator = draw(st.randoms(use_true_random=True))
    tokens = [
        Token(token.start, token.end, generator.choice(TAGS), token.starts_sentence)
        if generator.random() < 0.2
        else token
        for token in tag(view.prose())
    ]
    chains = [{(0, 8)}, set()]
    for index, token in enumerate(tokens):
        last = generator.choice(tokens[index : index + generator.choice([1, 1, 5])])
        generator.choice(chains).add((token.start, last.end))
    mentions = (tuple(Mention(*span, confidence=generator.random()) for span in sorted(chain)) for chain in chains)
    return view, Resolution(tuple(map(Chain, mentions)), tuple(tokens))


@settings(max_examples=800)
@given(readings(), RULES)
def test_edits_are_ordered_replay_and_leave_all_else_alone(reading, rules):
    view, resolution = reading
    edits = plan_edits(view, resolution, rules)
    assert all(first.end <= second.start for first, second in pairwise(edits))
    assert not edits or may_apply(view.prose(), rules.mode)
    output = apply_edits(view.source, edits)
    assert output == replay(view.source, [asdict(edit) for edit in edits])
    for edit in edits:
        limit = view.context_end if edit.antecedent_in == "context" else edit.start
        assert 0 <= edit.antecedent_start < min(limit, edit.antecedent_end)
        assert edit.start < edit.end <= len(view.source)
        assert edit.text.strip()
        assert edit.text != view.source[edit.start : edit.end]
        for start, end in (view.to_source(item.start, item.end) for item in view.protected):
            assert edit.end <= start or end <= edit.start
    if "<b>" not in view.text:  # where it is a tag, no edit drops or copies it
        assert output.count("<b>") == view.source.count("<b>")


@given(readings(), RULES, st.integers(0, 60), st.integers(0, 120))
def test_the_edits_of_a_part_lie_within_it_and_do_not_overlap(reading, rules, start, length):
    view, resolution = reading
    edits = Planner(view, resolution, rules).edits_within([(start, start + length)])
    assert all(first.end <= second.start for first, second in pairwise(edits))
    for low, high in (view.to_visible(edit.start, edit.end) for edit in edits):
        assert start <= low < high <= start + length


@given(readings(), st.floats(0, 1))
def test_no_edit_is_below_the_minimum_confidence(reading, minimum):
    edits = plan_edits(*reading, Rules(min_confidence={"pronoun": minimum}))
    assert all(edit.kind == "pronoun" and minimum <= edit.confidence <= 1 for edit in edits)


@pytest.mark.parametrize(("minimum", "expected"), [(0, [0.5, 0.45]), (0.48, [0.5]), (0.6, [])])
def test_one_weak_link_weakens_all_that_hang_on_it(minimum, expected):
    text = "The pump leaks. Fix it. Fix it."
    chain = Chain((Mention(0, 8), Mention(20, 22, 0, 0.5), Mention(28, 30, 1, 0.9)))
    edits = plan_edits(parse(text), Resolution((chain,), tag(text)), Rules(min_confidence={"pronoun": minimum}))
    assert [edit.confidence for edit in edits] == expected
