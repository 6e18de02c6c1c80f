"""What holds for the chunks of any text."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from support.toy import ToyResolver

from decontext.chunking.cuts import MAX_CARRIED
from decontext.engine import Engine, Item
from decontext.markup.sentences import split_sentences
from decontext.resolvers.registry import LoadedResolver
from decontext.settings import Settings

PIECES = [
    *["The pump leaks. ", "Fix it. ", "This helps. ", "Steps:", "word ", "é😀", "e.g. ", "end.Next ", "1. ", "... "],
    *["\n", "\n\n", "\r\n", "    ", "\t", "\xa0", "\n# ", "\n## The valve\n", "\n===\n", "\n- ", "\n> ", "\n```\n"],
    *[
        "`",
        "**",
        "$",
        "$$",
        "\n| a | b |\n|---|---|\n",
        "| it | 2 |\n",
        "[a. B](u)",
        "![p](u)",
        "&amp;",
        '"',
        "(",
        ")",
    ],
    *["<p>", "<h2>", "</h2>", "<ul><li>", "<li>", "<table><tr><td>", "<td>", "<tr><th>", "<pre>", "</pre>", "<br>"],
    "<!-- no -->",
]


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(PIECES), max_size=30).map("".join),
    st.sampled_from(["text", "markdown", "html"]),
    st.sampled_from([None, "Is the pipe old?"]),
    st.sampled_from(["none", "title"]),
    st.booleans(),
    st.sampled_from([1, 6, 15]),
)
def test_invariants(text, markup, title, context, flatten, size):
    options = Settings(markup=markup, context=context, chunk_words=size)
    engine = Engine(options, loaded=LoadedResolver(ToyResolver(), None, None))
    (resolved,) = engine.resolve([Item(text, title, flatten=flatten)])
    view, chunks = resolved.view, resolved.chunks(engine.rules, size)
    sentences = split_sentences(view)
    spans = [sentence.source for sentence in sentences if sentence.kind != "heading"]

    assert [chunk.index for chunk in chunks] == list(range(len(chunks)))
    assert all(first.end <= second.start for first, second in pairwise(chunks))
    for offset in range(view.context_end, len(view.text)):
        in_heading = any(heading.start <= offset < heading.end for heading in view.headings)
        owners = sum(chunk.start <= view.starts[offset] < chunk.end for chunk in chunks)
        assert view.text[offset].isspace() or owners == (0 if in_heading else 1)
    for chunk in chunks:
        own = [one for one in sentences if chunk.start <= one.source[0] < chunk.end]
        assert len(own) == 1 or sum(len(view.text[one.start : one.end].split()) for one in own) <= size
        assert chunk.text.strip()
        assert 0 <= chunk.stands_alone <= 1
        assert len(chunk.carried) <= MAX_CARRIED
        assert all(span in spans and not chunk.start <= span.start < chunk.end for span in chunk.carried)
        shown = [(chunk.start, chunk.end), *chunk.carried]
        assert all(any(low <= edit.start and edit.end <= high for low, high in shown) for edit in chunk.edits)
        if view.markup == "text" and not (chunk.carried or chunk.edits or flatten):
            assert chunk.text == view.source[chunk.start : chunk.end]
