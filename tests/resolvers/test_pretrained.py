"""A bundled adapter over an encoder that is downloaded."""

import errno

import huggingface_hub
import pytest

from decontext import DecontextError, Decontextualizer
from decontext.errors import EncoderUnavailableError
from decontext.model_folder.manifest import write_manifest
from decontext.model_folder.pretrained import PRETRAINED_WEIGHTS, fetch_file
from decontext.networks.settings import EncoderSettings, RankerSettings
from decontext.resolvers.bert_coref.resolver import BertResolver


def test_damaged_weights_are_refused_until_they_are_fetched_again(tiny_encoder, hub, tmp_path):
    hub.add("me/damaged", {path.name: path.read_bytes() for path in tiny_encoder.iterdir()})
    settings = EncoderSettings("me/damaged", segment_pieces=32, adapter_rank=2)
    write_manifest(tmp_path, BertResolver.untrained(settings, RankerSettings()).save(tmp_path, bundled=True))
    expected = Decontextualizer(model=tmp_path)("Check the pump. Clean it.")
    cached = fetch_file(settings, PRETRAINED_WEIGHTS).resolve()
    content = cached.read_bytes()
    cached.unlink()  # the loaded model may still map the old file
    cached.write_bytes(content[:-64] + bytes(range(64)))
    with pytest.raises(DecontextError, match="damaged") as refusal:
        Decontextualizer(model=tmp_path)
    assert str(cached) in str(refusal.value)
    cached.unlink()
    assert Decontextualizer(model=tmp_path)("Check the pump. Clean it.") == expected


def test_only_a_failed_download_makes_the_encoder_unavailable(hub, monkeypatch):
    with pytest.raises(EncoderUnavailableError):
        fetch_file(EncoderSettings("me/missing"), PRETRAINED_WEIGHTS)

    def full_disk(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", full_disk)
    with pytest.raises(OSError, match="No space"):
        Decontextualizer()
