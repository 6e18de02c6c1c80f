"""The int8 runtime, and its cache of converted encoders."""

import copy
import multiprocessing
import os
import subprocess
import sys
import threading
from functools import partial
from unittest import mock

import pytest
import torch

from decontext.networks.encoders.bert import Bert
from decontext.networks.runtime import onnx_graph, onnx_layers
from decontext.resolvers.registry import load_resolver
from decontext.resolvers.windowed.resolver import WindowResolver
from decontext.settings import Settings

SHAPE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 96}
SHAPE |= {"vocab_size": 9, "max_position_embeddings": 64, "type_vocab_size": 1, "pad_token_id": 0}
STATES = torch.randn(3, 40, 32, generator=torch.Generator().manual_seed(0))
MASK = torch.arange(40) < torch.tensor([[40], [17], [1]])


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    onnx_layers.weight_levels()  # now, or its own small graph would be among those that a test counts
    monkeypatch.setattr(
        onnx_layers, "cached_assets_path", partial(onnx_layers.cached_assets_path, assets_dir=tmp_path)
    )
    return tmp_path


@pytest.fixture
def bert():
    torch.manual_seed(0)
    model = Bert(SHAPE | {"model_type": "bert", "layer_norm_eps": 1e-5}).requires_grad_(False)
    for name, weight in model.named_parameters():
        weight.normal_(1 if name.endswith("LayerNorm.weight") else 0, 0.15)
    return model


def converted(bert):
    bert = copy.deepcopy(bert)
    onnx_layers.use_onnx(bert, bert, lambda: bert(STATES[:1], MASK[:1]))
    return bert


def read(bert, rows=slice(None)):
    return bert(STATES[rows], MASK[rows]).last_hidden_state[MASK[rows]]


@pytest.mark.parametrize("seven_bits", [False, True])
def test_it_is_close_to_float32_and_the_same_in_any_batch(bert, seven_bits, monkeypatch):
    if seven_bits:
        monkeypatch.setattr(onnx_layers, "weight_levels", lambda: 63)
    fast = converted(bert)
    assert 0 < (read(fast) - read(bert)).norm() < 0.05 * read(bert).norm()
    assert torch.equal(read(fast), torch.cat([read(fast, [row]) for row in range(3)]))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_it_is_the_same_on_more_threads_and_after_a_fork(bert, monkeypatch):
    fast = converted(bert)
    expected = read(fast)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    assert torch.equal(read(fast), expected)
    child = multiprocessing.get_context("fork").Process(target=lambda: os._exit(not torch.equal(read(fast), expected)))
    child.daemon = True
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_the_cache_is_used_until_a_weight_changes(bert, cache, monkeypatch):
    expected = read(converted(bert))
    with monkeypatch.context() as patch:
        patch.delattr(onnx_graph, "convert")
        assert torch.equal(read(converted(bert)), expected)
    bert.encoder.layer[1].output.dense.bias[0] += 1
    assert not torch.equal(read(converted(bert)), expected)
    assert len(list(cache.rglob("*.onnx"))) == 2


def test_a_damaged_copy_is_replaced(bert, cache):
    expected = read(converted(bert))
    (path,) = cache.rglob("*.onnx")
    whole = path.read_bytes()
    path.write_bytes(whole[:-9000] + bytes(500) + whole[-8500:])
    assert torch.equal(read(converted(bert)), expected)
    assert path.read_bytes() == whole


def test_it_works_where_the_cache_cannot_be_written(bert, cache):
    (cache / "decontext").write_text("a file in the folder's place")
    assert (read(converted(bert)) - read(bert)).norm() < 0.05 * read(bert).norm()


def test_a_second_start_does_not_import_the_converter():
    code = "import sys, decontext; decontext.Decontextualizer(model='small', device='cpu')('Fix it.'); "
    for check in ("pass", "assert 'onnxruntime' in sys.modules and 'onnx' not in sys.modules"):
        subprocess.run([sys.executable, "-c", code + check], check=True)


def test_telemetry_is_off_before_the_runtime_is_imported():
    code = """
import os, sys
class Stop:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            sys.exit(0 if os.environ["ORT_DISABLE_TELEMETRY"] == "1" else 1)
sys.meta_path.insert(0, Stop())
import decontext.networks.runtime.onnx_layers
sys.exit(2)
"""
    assert subprocess.call([sys.executable, "-c", code], env=os.environ | {"ORT_DISABLE_TELEMETRY": "0"}) == 0


@pytest.mark.parametrize("resolver", ["bert-coref", "event-coref"])
def test_texts_that_run_side_by_side_give_the_results_of_one_thread(resolver):
    model = "small" if resolver == "bert-coref" else None
    loaded = load_resolver(Settings(resolver=resolver, model=model), "cpu").resolver
    texts = [f"Ann sold {number} pumps on Monday. They leaked, so she regrets the sale." for number in range(2, 11)]
    before, run_batch, names = torch.get_num_threads(), WindowResolver._run_batch, set()

    def spy(*arguments, **options):
        names.add(threading.current_thread().name)
        run_batch(*arguments, **options)

    try:
        torch.set_num_threads(1)
        expected = loaded.resolve(texts)
        torch.set_num_threads(3)
        with mock.patch.object(WindowResolver, "_run_batch", spy):
            assert loaded.resolve(texts) == expected
        assert names
        assert threading.current_thread().name not in names
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)
