"""Reading a coreference checkpoint in AllenNLP's layout: `config.json` and `weights.th`, in a folder or a tar file."""

import json
import re
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any, cast

import torch
from tokenizers import Tokenizer
from torch import Tensor

from decontext.errors import DecontextError
from decontext.model_folder.folder import ALLENNLP_FILES
from decontext.networks.encoders.bert import Bert
from decontext.networks.settings import EncoderSettings
from decontext.resolvers.allennlp.network import FullSpanModel, Shape

# Their names and ours. A weight that matches no line is an error.
_NAMES = (
    (r"_text_field_embedder\.\w+\._matched_embedder\.transformer_model\.(pooler\..*|embeddings\.position_ids)", ""),
    (r"_text_field_embedder\.\w+\._matched_embedder\.transformer_model\.(.*)", r"transformer.\1"),
    (r"_attentive_span_extractor\._global_attention\._module\.(.*)", r"attention.\1"),
    (r"_endpoint_span_extractor\._span_width_embedding\.(.*)", r"widths.\1"),
    (r"_distance_embedding\.(.*)", r"distances.\1"),
    (r"_mention_feedforward\._module\._linear_layers\.(.*)", r"mentions.hidden.\1"),
    (r"_mention_scorer\._module\.(.*)", r"mentions.output.\1"),
    (r"_antecedent_feedforward\._module\._linear_layers\.(.*)", r"pairs.hidden.\1"),
    (r"_antecedent_scorer\._module\.(.*)", r"pairs.output.\1"),
    (r"_coarse2fine_scorer\.(.*)", r"bilinear.\1"),
    (r"_span_updating_gated_sum\._gate\.(.*)", r"gate.\1"),
)


def load_archive(path: Path) -> tuple[FullSpanModel, Tokenizer]:
    from decontext.networks.encoders.huggingface import fetch_config, fetch_tokenizer

    try:
        with _unpacked(path) as folder:
            config = json.loads((folder / "config.json").read_text(encoding="utf-8-sig"))["model"]
            # The file is a pickle, and this refuses all that is no tensor.
            weights = _renamed(torch.load(folder / "weights.th", map_location="cpu", weights_only=True))
        (embedder,) = config["text_field_embedder"]["token_embedders"].values()
        shape = _shape(config, embedder)
        # The archive holds the encoder's weights, but only the name of its settings and vocabulary.
        home = path if path.is_dir() else path.parent
        name = embedder["model_name"]
        encoder = EncoderSettings(str(home / name) if (home / name).is_dir() else name)
        # Of the tokenizer's options only the case is taken: others could name code to run.
        casing = {
            key: value for key, value in (embedder.get("tokenizer_kwargs") or {}).items() if key == "do_lower_case"
        }
        tokenizer, special = fetch_tokenizer(encoder, **casing)
        model = FullSpanModel(Bert(fetch_config(encoder)), shape, special.opening, special.closing)
        model.load_state_dict(weights, strict=True, assign=True)
    except DecontextError:
        raise
    except Exception as error:  # a damaged pickle or tar file can raise nearly anything
        reason = " ".join(str(error).split())[:300]
        raise DecontextError(f"{path} is no SpanBERT coreference checkpoint of AllenNLP: {reason}") from error
    return model.eval(), tokenizer


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    if path.is_dir():
        yield path
        return
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(path) as archive:
        for member in archive:
            if member.isfile() and (name := Path(member.name).name) in ALLENNLP_FILES:
                with Path(scratch, name).open("wb") as file:
                    copyfileobj(cast(IO[bytes], archive.extractfile(member)), file)
        yield Path(scratch)


def _renamed(theirs: dict[str, Tensor]) -> dict[str, Tensor]:
    ours = {}
    for name, weight in theirs.items():
        renamed = (match.expand(new) for old, new in _NAMES if (match := re.fullmatch(old, name)))
        if new_name := next(renamed, name):
            ours[new_name] = weight.float()
    return ours


def _shape(config: dict[str, Any], embedder: dict[str, Any]) -> Shape:
    def layers(name: str) -> tuple[int, ...]:
        network = config[f"{name}_feedforward"]
        if network["activations"] != "relu":
            raise ValueError(f"its {name} layers are not ReLU")
        sizes = network["hidden_dims"]
        return tuple(sizes) if isinstance(sizes, list) else (sizes,) * network["num_layers"]

    if config["context_layer"]["type"] != "pass_through" or not config.get("coarse_to_fine"):
        raise ValueError("it has a context layer, or no coarse-to-fine pruning")
    return Shape(
        embedder.get("max_length") or 512,
        config["max_span_width"],
        config["spans_per_word"],
        config["max_antecedents"],
        config.get("inference_order", 1),
        config["feature_size"],
        layers("mention"),
        layers("antecedent"),
    )
