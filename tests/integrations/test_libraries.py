"""spaCy, datasets and stanza, each with its real classes."""

import os
import pickle
from types import SimpleNamespace

import pytest
import spacy
import torch
from datasets import Dataset, load_from_disk
from spacy.tokens import DocBin
from support.toy import ToyResolver

from decontext import DecontextError, Decontextualizer, RewriteColumn
from decontext.networks.runtime import device as devices
from decontext.resolvers import registry

PRINTER, REWRITTEN = "Unplug the printer and open its tray.", "Unplug the printer and open the printer's tray."
SMALL = {"model": "small", "device": "cpu"}


def test_a_spacy_pipeline_finds_the_component_and_keeps_it_on_disk(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("decontext", config=SMALL)
    nlp.to_disk(tmp_path)
    nlp = pickle.loads(pickle.dumps(spacy.load(tmp_path)))
    stored = DocBin(docs=nlp.pipe(["", PRINTER], batch_size=1), store_user_data=True).to_bytes()
    empty, doc = DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab)
    assert (empty._.rewritten, dict(empty.spans)) == ("", {})
    assert (doc.text, doc._.rewritten, doc._.edits[0]["text"]) == (PRINTER, REWRITTEN, "the printer's")
    assert {key: [span.text for span in spans] for key, spans in doc.spans.items()} == {
        "decontext_entity_1": ["the printer", "its"]
    }


def test_the_spacy_component_takes_every_option_of_the_python_interface():
    nlp = spacy.blank("en")
    nlp.add_pipe("decontext", config=SMALL | {"markup": "text", "max_words": 3})
    assert nlp(f"<pre> {PRINTER} </pre>")._.rewritten == f"<pre> {REWRITTEN} </pre>"  # as HTML it would be code
    with pytest.raises(ValueError, match="verbatum"):
        nlp.add_pipe("decontext", name="misspelt", config={"verbatum": True})


@pytest.fixture
def dataset(tmp_path):
    Dataset.from_dict({"id": [1, 2, 3, 4], "body": [None, "Yes.", PRINTER, ""]}).save_to_disk(tmp_path)
    return load_from_disk(tmp_path)


@pytest.mark.parametrize("processes", [None, 2])
def test_map_rewrites_a_column(dataset, processes):
    mapped = dataset.map(RewriteColumn("body", **SMALL), batched=True, batch_size=1, num_proc=processes)
    assert list(mapped["body"]) == [None, "Yes.", REWRITTEN, ""]
    assert list(mapped["body_original"]) == list(dataset["body"])
    assert [[edit["text"] for edit in edits] for edits in mapped["edits"]] == [[], [], ["the printer's"], []]


def test_workers_load_their_own_model_on_a_machine_with_a_gpu(dataset, monkeypatch):
    """The stand-in for CUDA fails as the real one does: in a fork of a process that has used it."""
    users_of_cuda = set()

    def load(settings, device):
        if device != "cpu":
            users_of_cuda.add(os.getpid())
            assert len(users_of_cuda) == 1, "Cannot re-initialize CUDA in forked subprocess"
        return registry.LoadedResolver(ToyResolver())

    monkeypatch.setitem(registry._LOADERS, "stanza", load)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(devices, "_cuda_fault", lambda device: None)
    monkeypatch.setattr(devices, "_best_device", devices._best_device.__wrapped__)  # without its cache

    def third_row(processes, **options):
        function = RewriteColumn("body", resolver="stanza", model="stand-in", **options)
        return dataset.map(function, batched=True, num_proc=processes, load_from_cache_file=False)["body"][2]

    assert (third_row(2, device="cuda"), users_of_cuda) == (REWRITTEN, set())
    assert (third_row(None), users_of_cuda) == (REWRITTEN, {os.getpid()})
    assert third_row(2) == REWRITTEN


def test_map_reuses_its_cache_until_a_setting_changes(dataset):
    first, again, other = (
        dataset.map(RewriteColumn("body", **SMALL, **more), batched=True).cache_files
        for more in ({}, {}, {"verbatim": True})
    )
    assert first == again != other
    assert len(pickle.dumps(RewriteColumn("body", **SMALL))) < 1000


@pytest.mark.parametrize(
    ("batch", "cause"),
    [({"text": []}, "no column 'body'"), ({"body": "one"}, "batched=True"), ({"body": [], "edits": []}, "'edits'")],
)
def test_map_explains_a_mistake(batch, cause):
    with pytest.raises(DecontextError, match=cause):
        RewriteColumn("body", **SMALL)(batch)


@pytest.fixture
def stanza():
    return pytest.importorskip("stanza", reason="needs the extra `stanza`")


def test_stanza_s_processor_gives_our_chains(stanza, monkeypatch):
    """Only the tokenizer's and the network's output is made up. "It's" is one token of two words."""
    from stanza.pipeline.coref_processor import CorefProcessor

    text = "🍺 The pump leaks. It's old."
    found = SimpleNamespace(span_clusters=[[(5, 6), (1, 3)]], word_clusters=[[2, 5]], zero_scores=None)
    processor = CorefProcessor.__new__(CorefProcessor)
    processor._model = SimpleNamespace(build_doc=lambda document: document, run=lambda document: found)

    def entry(key, word):
        return {"id": key, "text": word, "start_char": text.index(word), "end_char": text.index(word) + len(word)}

    def pipeline(given):
        first = [entry(number, word) for number, word in enumerate(["🍺", "The", "pump", "leaks", "."], 1)]
        second = [entry((1, 2), "It's"), entry(1, "It"), entry(2, "'s"), entry(3, "old")]
        return processor.process(stanza.Document([first, second], text=given))

    monkeypatch.setattr(stanza, "Pipeline", lambda *_, **options: pipeline)
    results = Decontextualizer("stanza", device="cpu").pipe([text, " "])
    assert [result.text for result in results] == ["🍺 The pump leaks. The pump is old.", " "]


def test_stanza_without_its_models_says_so(stanza, monkeypatch):
    def offline(*_, **options):
        raise ConnectionError("no route")

    monkeypatch.setattr(stanza.pipeline.core, "download_resources_json", offline)
    monkeypatch.setattr(stanza.pipeline.core, "download_models", offline)
    with pytest.raises(DecontextError, match="fetched once"):
        Decontextualizer("stanza", model="no-such-package")
