import pytest
from support.marks import unmark

from decontext import Chain, Mention, Resolution
from decontext.engine import ResolvedText
from decontext.markup.parse import parse
from decontext.rewriting.plan import Rules

PROTEST = "There was a {1 protest} outside the Delhi hospital. "


@pytest.fixture
def rewrite(small):
    def run(marked, mode="coreference", entities=(), **rules):
        text, clusters = unmark(marked)
        events = (Chain(tuple(Mention(*span, confidence=0.8) for span in spans), "event") for spans in clusters)
        (tokens,) = small._engine.loaded.resolver.tag([text])
        return ResolvedText(parse(text, "text"), Resolution((*entities, *events), tokens)).rewrite(
            Rules(mode=mode, **rules)
        )

    return run


@pytest.mark.parametrize(
    ("marked", "ending"),
    [
        (PROTEST + "The {1 protest} was calm.", "The protest outside the Delhi hospital was calm."),
        (PROTEST + "{1 It} was calm.", "The protest outside the Delhi hospital was calm."),
        ("The {1 sale} of the farm took years. I regret the {1 deal}.", "I regret the sale of the farm."),
        ("Oracle's hostile {1 takeover} failed. The {1 deal} was low.", "Oracle's hostile takeover was low."),
        ("We sent a formal {1 offer} to them. The {1 offer} expired.", "The formal offer expired."),
        ("We had a $900 {1 loss}. You can deduct the {1 loss}.", "deduct the $900 loss."),
        ("Read the {1 work} of Milgram in the 1960's. This {1 work} is good.", "The work of Milgram is good."),
    ],
)
def test_a_trigger_is_widened_to_its_noun_phrase(rewrite, marked, ending):
    result = rewrite(marked)
    assert result.text.endswith(ending)
    assert [edit.kind for edit in result.edits] == ["event"]


@pytest.mark.parametrize("verbatim", [False, True])
@pytest.mark.parametrize(
    "marked",
    [
        PROTEST + "They {1 demonstrated} for hours.",
        "They {1 demonstrated} outside the hospital. The {1 protest} was calm.",
        "The man {1 opened fire} at the plant. The {1 attack} was brief.",
        PROTEST + "The {1 protest} leaders left.",
    ],
)
def test_verbs_and_modifiers_are_neither_replaced_nor_pasted(rewrite, marked, verbatim):
    assert rewrite(marked, verbatim=verbatim).edits == ()


def test_an_event_keeps_its_owner(rewrite):
    assert rewrite("The {1 launch} of the app failed. Rivals delayed their {1 launch}.").edits == ()


def test_pronoun_mode_and_the_event_threshold_hold(rewrite):
    marked = PROTEST + "The {1 protest} was calm."
    assert rewrite(marked, "pronoun").edits == rewrite(marked, min_confidence={"event": 0.9}).edits == ()


@pytest.mark.parametrize(("confidence", "kind"), [(0.7, "event"), (0.9, "pronoun")])
def test_a_mention_in_two_chains_follows_the_surer(rewrite, confidence, kind):
    entity = Chain((Mention(10, 46), Mention(48, 50, 0, confidence)))
    assert [edit.kind for edit in rewrite(PROTEST + "{1 It} was calm.", entities=[entity]).edits] == [kind]
