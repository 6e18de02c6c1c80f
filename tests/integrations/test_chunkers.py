"""The splitters in real pipelines of LangChain and LlamaIndex, with word counts for embeddings, and the example."""

import json
import pickle
import re
import runpy
import subprocess
import sys

import pytest
from support.commands import ROOT, invoke

from decontext import DecontextError

PUMP, VALVE = "The pump is old. Call us. It leaks. Call us.", "The valve is new. It leaks."
WORDS = ["pump", "valve", "leaks", "call", "old", "new", "garden"]
pytestmark = pytest.mark.usefixtures("toy")


def embed(text):
    return [0.01 + re.findall(r"\w+", text.lower()).count(word) for word in WORDS]


def test_langchain_retrieves_a_mended_chunk_under_its_title():
    pytest.importorskip("langchain_text_splitters", reason="needs the extra `langchain`")
    from langchain_core.documents import Document
    from langchain_core.embeddings import Embeddings
    from langchain_core.vectorstores import InMemoryVectorStore

    from decontext.integrations.langchain import StandAloneSplitter

    class Counting(Embeddings):
        def embed_query(self, text):
            return embed(text)

        def embed_documents(self, texts):
            return list(map(embed, texts))

    splitter = pickle.loads(pickle.dumps(StandAloneSplitter(1, resolver="toy")))
    sources = [Document(PUMP, metadata={"title": "Garden", "tags": ["a"]}), Document(""), Document(VALVE)]
    chunks = splitter.transform_documents(sources)
    (found,) = (
        InMemoryVectorStore.from_documents(chunks, Counting())
        .as_retriever(search_kwargs={"k": 1})
        .invoke("garden pump leaks")
    )
    assert found.page_content == "Garden\n\nThe pump leaks."
    assert (found.metadata["tags"], found.metadata["chunk_index"], json.loads(found.metadata["carried"])) == (
        ["a"],
        2,
        [],
    )
    assert PUMP[found.metadata["start_index"] : found.metadata["end_index"]] == "It leaks."
    assert [chunk.metadata["start_index"] for chunk in chunks] == [0, 17, 26, 36, 0, 18]
    assert sources[0].metadata == {"title": "Garden", "tags": ["a"]}
    assert splitter.split_text(VALVE) == ["The valve is new.", "The valve leaks."]
    assert [
        one.page_content for one in splitter.create_documents(["Hi."] * 2, [{"title": 7}, {"title": float("nan")}])
    ] == ["7\n\nHi.", "Hi."]
    with pytest.raises(DecontextError, match="1 or more"):
        StandAloneSplitter(0, resolver="toy")


def test_llama_index_retrieves_a_mended_node_under_its_title():
    pytest.importorskip("llama_index.core", reason="needs the extra `llama-index`")
    from llama_index.core import Document, MockEmbedding, VectorStoreIndex
    from llama_index.core.ingestion import IngestionCache, IngestionPipeline
    from llama_index.core.node_parser import MarkdownNodeParser

    from decontext.integrations.llama_index import StandAloneNodeParser

    class Counting(MockEmbedding):
        def _get_text_embedding(self, text):
            return embed(text)

        _get_query_embedding = _get_text_embedding

    counting, cache = Counting(embed_dim=len(WORDS)), IngestionCache()
    sources = [Document(text=PUMP, metadata={"title": "Garden", "site": "x"}, id_="pump"), Document(text=VALVE)]

    def ingest(*steps):
        return IngestionPipeline(transformations=[*steps, counting], cache=cache).run(documents=sources)

    parser = StandAloneNodeParser(1, resolver="toy")
    nodes = ingest(pickle.loads(pickle.dumps(parser)))
    (found,) = (
        VectorStoreIndex(nodes, embed_model=counting).as_retriever(similarity_top_k=1).retrieve("garden pump leaks")
    )
    assert found.node.get_content("embed") == "site: x\nchunk_title: Garden\n\nThe pump leaks."
    assert (found.node.ref_doc_id, found.metadata["title"], found.node.prev_node.node_id) == (
        "pump",
        "Garden",
        nodes[1].id_,
    )
    assert PUMP[found.node.start_char_idx : found.node.end_char_idx] == "It leaks."
    assert [node.start_char_idx for node in nodes] == [0, 17, 26, 36, 0, 18]
    assert nodes[-1].get_content("llm") == "The valve leaks."
    assert "It leaks." in ingest(StandAloneNodeParser(1, resolver="toy", min_confidence=1))[-1].text  # not the cache's
    assert StandAloneNodeParser.from_dict(parser.to_dict() | {"id_func": None}).options == {"resolver": "toy"}

    manual = f"# One\n\n{PUMP}\n\n# Two\n\n{VALVE}"
    last = parser(MarkdownNodeParser()([Document(text=manual)]))[-1]
    assert (last.metadata["chunk_title"], last.start_char_idx) == ("Two", manual.rindex("It leaks."))


def test_the_example_goes_from_a_dump_to_a_search_result(tmp_path, monkeypatch, capsys):
    dump = tmp_path / "garden.stackexchange.com" / "Posts.xml"
    dump.parent.mkdir()
    posts = ['<row Id="1" PostTypeId="1" Title="What is wet?" Body="" />'] + [
        f'<row Id="{number}" PostTypeId="2" ParentId="1" Body="{text}" ContentLicense="CC BY-SA 4.0" />'
        for number, text in ((2, PUMP), (3, VALVE))
    ]
    dump.write_text("\n".join(["<posts>", *posts, "</posts>"]))
    # In this process, where the resolver `toy` is known.
    monkeypatch.setattr(subprocess, "call", lambda command, stdout: invoke(*command[3:]).exit_code)
    flags = ["--chunk-words", "1", "--results", "1", "--resolver", "toy"]
    monkeypatch.setattr(sys, "argv", ["example", str(dump.parent), str(tmp_path / "out"), "leaking valve?", *flags])
    for _ in range(2):
        runpy.run_path(str(ROOT / "examples/search_dump.py"), run_name="__main__")
        assert capsys.readouterr().out.split("\n")[:3] == [
            "What is wet?",
            "The valve leaks.",
            "https://garden.stackexchange.com/a/3 (CC BY-SA 4.0)",
        ]
