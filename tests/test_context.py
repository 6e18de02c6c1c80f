"""Reading a text under its title and headings."""

import pytest

from decontext import DecontextError, Decontextualizer
from decontext.settings import Settings


def test_an_edit_may_paste_from_the_title(toy):
    title = "Why does the pump leak, and can I fix it?"
    result = Decontextualizer("toy")("Yes, fix it.", title)
    (edit,) = result.edits
    assert toy.seen == [f"{title}\n\nYes, fix it."]
    assert result.text == "Yes, fix the pump."
    assert (edit.antecedent_in, title[edit.antecedent_start : edit.antecedent_end]) == ("context", "the pump")
    assert [(m.start, m.end, m.antecedent) for chain in result.chains for m in chain.mentions] == [(9, 11, None)]


def test_each_section_is_read_under_its_headings(toy):
    source = "# Manual\n\nHello.\n\n## The pump\n\nFix it.\n\n### Why it leaks\n\nAge.\n\n## The valve\n\nFix it.\n"
    result = Decontextualizer("toy")(source, "manual")
    assert [text.strip() for text in toy.seen] == [
        "Manual\n\nHello.",
        "Manual\n\nThe pump\n\nFix it.",
        "Manual\n\nThe pump\n\nWhy it leaks\n\nAge.",
        "Manual\n\nThe valve\n\nFix it.",
    ]
    assert result.text == source.replace("Fix it", "Fix the pump", 1).replace("Fix it", "Fix the valve")
    pasted = [(edit.antecedent_in, source[edit.antecedent_start : edit.antecedent_end]) for edit in result.edits]
    assert pasted == [("text", "The pump"), ("text", "The valve")]


def test_without_a_title_a_text_is_read_whole(toy):
    Decontextualizer("toy")("# The pump\n\nFix it.\n\n# More\n\nNo.")
    assert toy.seen == ["The pump\n\nFix it.\n\nMore\n\nNo."]


@pytest.mark.parametrize(("source", "pasted"), [("*Now* fix it.", r"the my\_pump"), ("Now fix it.", "the my_pump")])
def test_a_title_is_plain_text(toy, source, pasted):
    assert Decontextualizer("toy")(source, "Is the my_pump old?").edits[0].text == pasted


def test_given_chains_keep_their_offsets_under_a_title():
    rewriter = Decontextualizer("given")
    result = rewriter("The pump leaks. Fix it.", "What now?", clusters=[[[0, 8], [20, 22]]])
    assert result.text == "The pump leaks. Fix the pump."
    assert (result.edits[0].antecedent_start, result.edits[0].antecedent_in) == (0, "text")


def test_chunks_are_read_in_context_unless_told_otherwise():
    settings = [Settings(), Settings(chunk_words=9), Settings(chunk_words=9, context="none")]
    assert [one.context for one in settings] == ["none", "title", "none"]


@pytest.mark.parametrize("titles", [["One"], ["One", "Two", "Three"]])
def test_each_text_needs_its_title(toy, titles):
    with pytest.raises(DecontextError, match="as many titles as texts"):
        list(Decontextualizer("toy").pipe(["A.", "B."], titles))
