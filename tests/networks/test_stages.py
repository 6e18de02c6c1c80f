import pytest
import torch

from decontext import DecontextError
from decontext.model_folder.weights import load_weights, save_weights
from decontext.networks.encoders.huggingface import fetch_tokenizer, fetch_transformer
from decontext.networks.encoders.lora import add_adapters, merge_adapters
from decontext.networks.inputs.windows import cut_windows, split_pieces
from decontext.networks.runtime import device
from decontext.networks.runtime.device import choose_device
from decontext.networks.runtime.onednn import use_onednn
from decontext.networks.settings import EncoderSettings, RankerSettings
from decontext.networks.span_ranking.mention_scores import prune
from decontext.resolvers.bert_coref.resolver import BertResolver


@pytest.mark.parametrize("order", [1, 2])
def test_padding_changes_no_score(tiny_encoder, order):
    torch.manual_seed(0)
    settings = EncoderSettings(str(tiny_encoder), segment_pieces=32, case_features=True)
    model = BertResolver.untrained(settings, RankerSettings(order=order)).model

    @torch.no_grad()
    def rank_first(*texts):
        batch = model.eval().collate([cut_windows(split_pieces(text, model.tokenizer), 999, 0)[0] for text in texts])
        ranking = model.ranker(model.encoder(batch), batch)
        kept = ranking.kept.spans.mask[0]
        return ranking.kept.spans.index[0, kept].tolist(), ranking.scores[0, kept].amax(-1)

    text = "Check the pump and then clean it ."
    (spans, scores), (padded_spans, padded_scores) = rank_first(text), rank_first(text, "Check the seals . " * 30)
    assert spans == padded_spans
    torch.testing.assert_close(scores, padded_scores, atol=1e-4, rtol=0)


@pytest.mark.parametrize("bias", [True, False])
def test_onednn_changes_no_result(bias):
    torch.manual_seed(0)
    module, inputs = torch.nn.Sequential(torch.nn.Linear(256, 256, bias)), torch.randn(7, 3, 256).transpose(0, 1)
    expected, names = module(inputs), list(module.state_dict())
    use_onednn(module)
    with torch.inference_mode():
        torch.testing.assert_close(module(inputs), expected, atol=1e-5, rtol=0)
    assert module(inputs).requires_grad
    assert list(module.state_dict()) == names


def test_pruning_keeps_each_windows_own_quota_and_forced_spans():
    scores = torch.arange(40.0).expand(2, 40)[..., None]
    word_mask = torch.arange(40) < torch.tensor([[40], [20]])
    forced = (torch.arange(40) == 3).expand(2, 40)[..., None]
    spans = prune(scores, word_mask[..., None], word_mask, 0.5, forced)
    assert spans.first[0, spans.mask[0]].tolist() == [3, *range(21, 40)]
    assert spans.first[1, spans.mask[1]].tolist() == [3, *range(11, 20)]


def test_an_adapter_starts_neutral_and_merges_exactly():
    torch.manual_seed(0)
    module, inputs = torch.nn.Sequential(torch.nn.Linear(6, 5)), torch.randn(3, 6)
    plain = module(inputs)
    add_adapters(module, 2)
    torch.testing.assert_close(module(inputs), plain)
    torch.nn.init.normal_(module[0].up.weight)
    adapted = module(inputs)
    merge_adapters(module)
    assert type(module[0]) is torch.nn.Linear
    torch.testing.assert_close(module(inputs), adapted)


def test_int8_is_within_half_a_step_of_each_row(tmp_path):
    torch.manual_seed(0)
    matrix = torch.randn(200, 200) * torch.logspace(-3, 3, 200)[:, None]
    save_weights(tmp_path / "w", {"matrix": matrix}, int8=True)
    error = (load_weights(tmp_path / "w")["matrix"] - matrix).abs()
    assert (error <= matrix.abs().amax(1, keepdim=True) / 253).all()
    assert (tmp_path / "w").stat().st_size < 42_000


def test_an_encoder_without_its_vocabulary_is_refused(tiny_encoder, tmp_path):
    (tmp_path / "config.json").write_bytes((tiny_encoder / "config.json").read_bytes())
    with pytest.raises(DecontextError, match="vocabulary is missing"):
        fetch_tokenizer(EncoderSettings(str(tmp_path)))


def test_a_cold_cache_gets_the_whole_encoder(tiny_encoder, hub):
    hub.add("me/encoder", {path.name: path.read_bytes() for path in tiny_encoder.iterdir()})
    settings = EncoderSettings("me/encoder", layers=1)
    assert len(fetch_transformer(settings).encoder.layer) == 1
    assert fetch_tokenizer(settings)[0].encode("pump", add_special_tokens=False).tokens == ["pump"]


@pytest.mark.parametrize("name", ["gpu", "cuda:99", ""])
def test_a_device_that_does_not_exist(name):
    with pytest.raises(DecontextError, match="auto"):
        choose_device(name)


def test_a_gpu_that_this_build_cannot_use(monkeypatch, caplog):
    def no_kernel(*shape, device):
        raise RuntimeError("no kernel image is available\nmore")

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", no_kernel)
    with pytest.raises(DecontextError, match=r"no kernel image is available\. Install"):
        choose_device("cuda")
    assert device._best_device.__wrapped__().type != "cuda"
    assert "cannot use this machine's GPU" in caplog.text
