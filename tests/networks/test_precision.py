"""The fast paths against the plain one."""

import os
import platform
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from support.commands import read_jsonl

from decontext.errors import RunError
from decontext.model_folder.shared_files import transformer_config
from decontext.networks.encoders.bert import Bert, is_plain_bert
from decontext.networks.runtime.int8 import Int8Affine, weight_levels
from decontext.networks.runtime.onednn import OneDnnLinear
from decontext.resolvers.registry import load_resolver
from decontext.settings import Settings
from decontext.sources.open import SAMPLE

ANSWERS = [row["answer"] for row in read_jsonl(SAMPLE / "test.jsonl")]
IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
# On x86 the kernels must be there, so their loss fails these tests.
needs_int8 = pytest.mark.skipif(not IS_X86 and not weight_levels(), reason="PyTorch has no int8 kernels here")


@pytest.fixture
def plain():
    return load_resolver(Settings(model="small", full_precision=True), "cpu").resolver


def links(resolver):
    return {
        (number, mention.start, mention.end, chain.mentions[0].start)
        for number, resolution in enumerate(resolver.resolve(ANSWERS))
        for chain in resolution.chains
        for mention in chain.mentions[1:]
    }


def agreement(first, second):
    return 2 * len(first & second) / (len(first) + len(second))


@pytest.mark.parametrize("family", ["bert", "roberta"])
@torch.no_grad()
def test_our_bert_is_that_of_transformers(family):
    from transformers import AutoConfig, AutoModel

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 24}
    config = AutoConfig.for_model(family, vocab_size=9, initializer_range=0.5, **sizes)
    theirs = AutoModel.from_config(config, add_pooling_layer=False).eval()
    assert is_plain_bert(transformer_config(theirs))
    ours = Bert(transformer_config(theirs))
    ours.load_state_dict(theirs.state_dict())
    inputs = {"inputs_embeds": torch.randn(2, 7, 16), "attention_mask": torch.arange(7) < torch.tensor([[7], [4]])}
    for _ in range(2):
        torch.testing.assert_close(ours(**inputs).last_hidden_state, theirs(**inputs).last_hidden_state)
        if "query" in ours.encoder.layer[0].attention["self"]:
            ours.encoder.fuse()


@needs_int8
@pytest.mark.parametrize("shape", [(96, 64), (64, 96)])
def test_int8_is_close_in_both_directions_and_ignores_other_rows(shape):
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(shape), torch.randn(shape[0]), torch.randn(50, shape[1], requires_grad=True)
    layer, gradient = Int8Affine(weight, bias, inputs.detach()), torch.randn(50, shape[0])
    outputs, expected = layer(inputs), inputs @ weight.T + bias
    outputs.backward(gradient)
    assert (outputs - expected).norm() < 0.03 * expected.norm()
    assert (inputs.grad - gradient @ weight).norm() < 0.03 * inputs.grad.norm()
    assert torch.equal(layer(torch.cat([inputs[:3], 1e4 * inputs[3:9]]).detach())[:3], outputs[:3])


@pytest.mark.skipif(not IS_X86, reason="limits an x86 processor's instructions")
def test_int8_is_right_on_a_processor_without_vnni():
    code = "from decontext.networks.runtime.int8 import *; w = torch.ones(64, 96); "
    code += "print(Int8Affine(w, None, w)(w)[0, 0].item())"
    result = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"})
    assert float(result) == pytest.approx(96)


def test_int8_finds_nearly_the_same_links_and_exactly_so_in_any_batch(small, plain):
    resolver = small._engine.loaded.resolver
    assert (resolver.precision, plain.precision) == ("int8", "float32")
    assert agreement(links(resolver), links(plain)) > 0.9
    assert resolver.resolve(ANSWERS) == [resolver.resolve([text])[0] for text in ANSWERS]


def test_skipping_the_fine_scores_of_unlikely_spans_changes_no_link(plain):
    ranker, skipping = plain.model.ranker, links(plain)
    assert ranker.settings.coarse_floor is not None
    ranker.settings = replace(ranker.settings, coarse_floor=None)
    assert links(plain) == skipping
    ranker.settings = replace(ranker.settings, coarse_floor=0)
    assert len(links(plain)) <= len(skipping)
    assert not plain.resolve(["Yes."])[0].chains  # no span is left for the fine stage


def test_the_gpu_s_path_on_a_cpu_finds_the_links_of_single_texts(plain):
    plain.batch_pieces = 1
    alone = links(plain)
    plain.batch_pieces = 32_768
    assert links(plain) == alone
    plain.precision = "float16"
    assert agreement(links(plain), alone) > 0.97


@pytest.mark.skipif(not IS_X86, reason="oneDNN's float products are used on x86 alone")
@torch.no_grad()
def test_onednn_equals_a_linear_layer_and_leaves_half_precision_to_it():
    linear, inputs = torch.nn.Linear(8, 4), torch.randn(3, 8)
    torch.testing.assert_close(OneDnnLinear(linear)(inputs), linear(inputs))
    with torch.autocast("cpu", torch.float16):
        assert torch.equal(OneDnnLinear(linear)(inputs.half()), linear(inputs))


def test_numbers_that_are_not_finite_stop_the_work(plain):
    plain.model.encoder.shapes.weight.fill_(torch.nan)
    with pytest.raises(RunError, match="not finite"):
        links(plain)


def test_out_of_memory_halves_the_batch_and_goes_on(plain, monkeypatch):
    expected, forward, room = links(plain), plain.model.encoder.forward, 300

    def cramped(batch):
        if batch.ids.numel() > room:
            raise torch.OutOfMemoryError
        return forward(batch)

    monkeypatch.setattr(plain.model.encoder, "forward", cramped)
    assert links(plain) == expected
    assert room / 4 < plain.batch_pieces <= room
    room = 1
    with pytest.raises(torch.OutOfMemoryError):
        links(plain)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_finds_the_links_of_the_cpu(plain):
    assert agreement(links(load_resolver(Settings(model="small"), "cuda").resolver), links(plain)) > 0.97
