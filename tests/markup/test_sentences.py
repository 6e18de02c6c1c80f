import pytest

from decontext.markup.parse import parse
from decontext.markup.sections import heading_text, split_sections
from decontext.markup.sentences import split_sentences


def sentences(source, markup=None):
    return [source[slice(*sentence.source)] for sentence in split_sentences(parse(source, markup))]


@pytest.mark.parametrize(
    "marked",
    [
        "The claim fails over Okafor et al. (US 2011/0000001) in view of Lund. ¦Appeal it.",
        "See vol. 4 and Fig. 3 of the guide. ¦Use a solvent, e.g. Acetone, on the stain.",
        "Read R.T.L. Moss and K.A. Vine first. ¦Both are short.",
        "Ask J. A. Smith. ¦He knows.",
        "We sell pears, plums, etc. ¦The shop opens at nine.",
        "Pears, plums, etc. are sold here.",
        "We signed with Hart & Co. ¦The deal closed in May.",
        "Roe v. Wade was decided in 1973. ¦Dr. Lee disagrees. ¦Ask St. Mary's.",
        "The backup is on drive D. ¦It runs every night.",
        "See 35 U.S.C. § 103(a) and Smith v. Jones, 412 F.3d 88 (2d Cir. 2005). ¦Both apply.",
        "Take the tablet at 8 a.m. ¦It works within an hour.",
        "Add 2 oz. of malt. ¦then stir.",
        "It rose.[1] ¦It fell. [2] ¦It stayed.",
        "That is the end.¦Next we boil it.",
        "Import Data.Map and call user.Save() on example.com today.",
        "Do this: 1. Open the lid. ¦2. Fill it.",
        'He said "Stop. Now." ¦We did.',
        "It works (I tried. Twice.) on Linux.",
        "Well... maybe. ¦Really?! ¦Yes. :)",
        "We know $a. B$ holds. ¦See http://x.org/a.B. ¦Fine.",
        "1.) Open it. ¦b.) Read Smith et al., Phys. Rev. Lett. 86. (2014).",
        "It is small. ¦The tool can\nbe fetched here.",
        "Thus $$x = 1. $$ ¦Now add $y$ Twice.",
        "Apples\n¦Pears\n\n¦plums",
        "This line was wrapped by an editor at a fixed width, and\n"
        "so is one sentence with the next, as the writer in\n"
        "London meant. ¦This is another.",
        "Steps:\r\n¦- open the lid\r\n¦- fill it\r\n",
        "We have\n\n$$a = b. C$$\n\nwhere a is odd. ¦So it holds.",
    ],
)
def test_plain_text_is_split_at_the_marks(marked):
    assert sentences(marked.replace("¦", ""), "text") == [part.strip() for part in marked.split("¦")]


@pytest.mark.parametrize(
    "marked",
    [
        "Steps:\n\n¦1. Open the lid.\n¦2. Call `os.path.join(a. B)` now.\n\n¦| a | b |\n|---|---|\n¦| One. Two | 3 |",
        "**Stop.** ¦Read [the guide](http://x.org 'a b'). ¦*Then* go.",
        "> It is hot. ¦It is\n> dry.\n\n¦After.",
        "Run this:\n\n```sh\nmake. Then\n\nmore\n```\n\n¦It builds.\n\n¦```\nmake\n```",
        "¦# One. Two\n\n¦See it.\n\n![a picture](a.png)\n\n¦Next.",
    ],
)
def test_markdown_sentences_keep_their_markup(marked):
    assert sentences(marked.replace("¦", ""), "markdown") == [part.strip() for part in marked.split("¦") if part]


def test_what_shows_nothing_is_in_no_sentence():
    source = "---\ntitle: A\n---\n\n<!-- note -->\n\nSee [it][1].\n\n[1]: http://x.org\n"
    assert sentences(source, "markdown") == ["See [it][1]."]


def test_blocks_survive_flattening():
    view = parse("<h2>Use</h2><ul><li>one<li>two</ul><table><tr><th>a<th>b<tr><td>One. Two<td>3</table>").flattened()
    found = [(sentence.kind, view.source[slice(*sentence.source)]) for sentence in split_sentences(view)]
    assert found == [
        ("heading", "Use"),
        ("prose", "one"),
        ("prose", "two"),
        ("header", "a\nb"),
        ("row", "One. Two\n3"),
    ]


def test_a_table_that_lays_out_a_page_is_cut():
    assert sentences("<table><tr><td><h1>Title</h1><p>One. Two.</p></td></tr></table>") == ["Title", "One.", "Two."]


@pytest.mark.parametrize(
    ("source", "markup"),
    [
        ("Zero.\n\n# C#\n\n## B\n\nOne.\n\n# D\n\nTwo.", "markdown"),
        ("<p>Zero.</p><h1>C#</h1><h3>B<a>¶</a></h3><p>One.</p><h1>D</h1><p>Two.</p>", "html"),
        ("Zero.\r\n\r\nC#\r\n===\r\n\r\nB\r\n---\r\nOne.\r\n\r\nD\r\n===\r\n\r\nTwo.", "text"),
    ],
)
def test_sections_stand_under_their_headings(source, markup):
    view = parse(source, markup)
    found = [
        ([heading_text(view, heading) for heading in section.headings], view.text[section.start : section.end].strip())
        for section in split_sections(view)
    ]
    assert found == [([], "Zero."), (["C#", "B"], "One."), (["D"], "Two.")]
