"""Edits for sentences and chunks, pastes from a title, and the reasons for which mentions stay."""

import pytest
from support.commands import ROOT, invoke
from support.marks import unmark

from decontext import Chain, Mention, Resolution
from decontext.markup.parse import parse
from decontext.rewriting.edits import apply_edits
from decontext.rewriting.guards.always import ALWAYS
from decontext.rewriting.guards.antecedent import ANTECEDENT_GUARDS
from decontext.rewriting.guards.noun_phrases import NOUN_PHRASE_GUARDS
from decontext.rewriting.guards.place import PLACE_GUARDS
from decontext.rewriting.plan import Planner, Rules


@pytest.fixture
def plan(small):
    """Return a text and its planner. A title stands before " || "."""

    def build(marked, **rules):
        whole, clusters = unmark(marked)
        title, _, text = whole.rpartition(" || ")
        view = parse(text).under_title(title) if " || " in whole else parse(text)
        shift = len(whole) - len(text)

        def mention(start, end):
            return Mention(start, end) if start < shift else Mention(*view.to_visible(start - shift, end - shift))

        chains = tuple(Chain(tuple(mention(*span) for span in spans)) for spans in clusters)
        (tokens,) = small._engine.loaded.resolver.tag([view.prose()])
        return text, Planner(view, Resolution(chains, tokens), Rules(**rules))

    return build


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Unplug {1 the printer} and open {1 its} tray.", "Unplug the printer and open its tray."),
        (
            "Get {1 the dough}. Roll {1 it} and fold {1 it}. Bake {1 it}.",
            "Roll the dough and fold it. Bake the dough.",
        ),
        ("I met {1 Tom}. In {1 his} youth {1 Tom} played chess.", "In his youth Tom played chess."),
        ("I like {1 the pot}. {1 Its} a bargain, so buy {1 it}.", "Its a bargain, so buy it."),
        ("Read {1 the response}. {1 It} would close the response.", "It would close the response."),
        ("Take {1 the pill} at 8 a.m. {1 It} works fast.", "The pill works fast."),
    ],
)
def test_scope_sentence_names_an_entity_once(plan, marked, expected):
    text, planner = plan(marked, scope="sentence")
    assert apply_edits(text, planner.edits()).endswith(expected)


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ([0, 1, 2, 3], []),
        ([0, 3], []),
        ([1, 2, 3], [("It", "Brightmoor Bank")]),
        ([2, 3], [("the bank", "Brightmoor Bank")]),
        ([3], [("Its", "Brightmoor Bank's")]),
    ],
)
def test_a_chunk_gets_only_the_edit_that_first_names_an_entity(plan, shown, expected):
    marked = "{1 Brightmoor Bank} is slow.\n{1 It} lost my card.\nI left {1 the bank}.\n{1 Its} fees are high."
    text, planner = plan(marked, mode="coreference")
    lines = [(text.index(line), text.index(line) + len(line)) for line in text.split("\n")]
    edits = planner.edits_within([lines[number] for number in shown])
    assert [(text[edit.start : edit.end], edit.text) for edit in edits] == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("{1 Retry queue} || {1 Its} default size is 100.", "The retry queue's default size is 100."),
        ("{1 Retry Queue} || You can flush {1 it}.", "You can flush the retry queue."),
        ("{1 Authentication} || We require {1 it}.", "We require authentication."),
        ("{1 Page Size} || You can raise {1 it}.", "You can raise the page size."),
        ("{1 Kafka} || We use {1 it}.", "We use Kafka."),
        ("{1 Bill Gates} || Many admire {1 him}.", "Many admire Bill Gates."),
        ("Visiting {1 The Eiffel Tower} In Winter || See {1 it} at night.", "See the Eiffel Tower at night."),
        ("How To Season {1 A Frying Pan} || First wash {1 it}.", "First wash the frying pan."),
        ("HOW TO CLEAN {1 YOUR OVEN} || First let {1 it} cool.", "First let the oven cool."),
        ("Why does {1 my pump} leak? || {1 It} needs a seal.", "The pump needs a seal."),
        ("Why does {1 my wife} snore? || {1 She} may have a cold.", "Your wife may have a cold."),
        ("Can I freeze {1 the cake I baked}? || Wrap {1 it} first.", "Wrap the cake first."),
        ("Is {1 AT&T} good? || <p>{1 It} is slow.</p>", "<p>AT&amp;T is slow.</p>"),
    ],
)
def test_a_paste_from_the_title_reads_as_running_text(plan, marked, expected):
    text, planner = plan(marked)
    (edit,) = planner.edits()
    assert (apply_edits(text, [edit]), edit.antecedent_in) == (expected, "context")


def test_the_title_gives_way_once_the_text_names_the_entity(plan):
    _, planner = plan("Why does {1 the old water pump} leak? || {1 It} is worn. Open {1 the pump}. Clean {1 it}.")
    edits = [(edit.text, edit.antecedent_in, edit.antecedent_start) for edit in planner.edits()]
    assert edits == [("The old water pump", "context", 9), ("the pump", "text", 17)]


def test_titles_and_headings_are_never_edited(plan):
    text, planner = plan("Is {1 the pump} past {1 its} best? || ## How {1 it} works\n\nOpen {1 it}.")
    assert apply_edits(text, planner.edits()) == "## How it works\n\nOpen the pump."


def test_every_linked_mention_is_edited_or_has_a_reason(plan):
    text, planner = plan("{1 The hotel} has {1 its} own pool. {1 It} cleans {1 itself}. I like {1 the place}.")
    assert [edit.text for edit in planner.edits()] == ["The hotel"]
    assert [(text[start:end], reason) for (start, end), reason in planner.left_alone()] == [
        ("its", "possessive before own"),
        ("itself", "only plain third-person pronouns are replaced"),
        ("the place", "pronoun mode leaves noun phrases alone"),
    ]


def test_explain_shows_the_confidence_that_kept_a_mention(toy):
    arguments = ("The pump leaks. Fix it.", "--resolver", "toy", "--min-confidence", "0.95", "--explain")
    shown = invoke("rewrite", *arguments).stdout
    assert shown.endswith('No edits\nLeft alone\n  "it" (at 20): confidence 0.900 is below 0.95\n')


def test_the_manual_lists_every_rule_by_the_name_that_explain_shows():
    page = (ROOT / "docs/rewriting.md").read_text("utf-8")
    guards = (*ALWAYS, *PLACE_GUARDS, *ANTECEDENT_GUARDS, *NOUN_PHRASE_GUARDS)
    assert [name for guard in guards if f"`{(name := guard.__name__.replace('_', ' '))}`" not in page] == []
