"""Write the tests' AllenNLP case: a small random checkpoint, and what AllenNLP itself makes of some texts.

It needs an environment of its own, with Python 3.9, allennlp 2.10.1 and allennlp-models 2.10.1:

    python scripts/make_allennlp_case.py tests/resolvers/allennlp
"""

import json
import os
import sys
from pathlib import Path

import torch
from allennlp.common import Params
from allennlp.data import DatasetReader, Vocabulary
from allennlp.models import Model
from allennlp_models import coref  # noqa: F401
from transformers import BertConfig, BertModel

SENTENCES = [
    "Maria Keller runs the desk , and she answers quickly .",
    "The pumps are old and they leak .",
    "Ask her about them or about the valve .",
    "It sticks when the tank is cold .",
]
TEXTS = [SENTENCES[:1], SENTENCES[1:3], SENTENCES * 5]  # the last fills many segments and every distance bucket
HIDDEN, FEATURE = 8, 4
LINK_BIAS = 9  # with the drawn weights alone, the dummy always wins
SPAN = 3 * HIDDEN + FEATURE
ENCODER = {"type": "pretrained_transformer_mismatched", "model_name": "encoder", "max_length": 24}
MODEL = {
    "type": "coref",
    "text_field_embedder": {"token_embedders": {"tokens": ENCODER}},
    "context_layer": {"type": "pass_through", "input_dim": HIDDEN},
    "mention_feedforward": {"input_dim": SPAN, "num_layers": 2, "hidden_dims": 12, "activations": "relu"},
    "antecedent_feedforward": {
        "input_dim": 3 * SPAN + FEATURE,
        "num_layers": 2,
        "hidden_dims": 12,
        "activations": "relu",
    },
    "feature_size": FEATURE,
    "max_span_width": 4,
    "spans_per_word": 0.4,
    "max_antecedents": 6,
    "coarse_to_fine": True,
    "inference_order": 2,
}


def save_encoder(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    letters = sorted(set("".join(SENTENCES)) - {" "})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "and", *letters, *(f"##{x}" for x in letters)]
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n")
    sizes = {"hidden_size": HIDDEN, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(pieces), max_position_embeddings=24, **sizes)).save_pretrained(folder)


def observe(model: Model, reader: DatasetReader, sentences: list) -> dict:
    score, scores = model._compute_coreference_scores, []
    model._compute_coreference_scores = lambda *inputs: scores.append(score(*inputs)) or scores[-1]
    instance = reader.text_to_instance([sentence.split() for sentence in sentences])
    reader.apply_token_indexers(instance)
    output = model.forward_on_instance(instance)
    del model._compute_coreference_scores
    pairs = zip(output["antecedent_indices"].tolist(), scores[-1][0, :, 1:].tolist())  # noqa: B905
    return {
        "text": " ".join(sentences),
        "spans": output["top_spans"].tolist(),
        "scores": [{j: round(s, 5) for j, s in zip(*pair) if s > -1e30} for pair in pairs],  # noqa: B905
        "clusters": output["clusters"],
    }


if __name__ == "__main__":
    os.makedirs(sys.argv[1], exist_ok=True)
    os.chdir(sys.argv[1])
    torch.manual_seed(0)
    save_encoder(encoder := Path(ENCODER["model_name"]))
    Path("config.json").write_text(json.dumps({"model": MODEL}, indent=2) + "\n")
    reading = {"type": "coref", "token_indexers": {"tokens": dict(ENCODER)}, "max_span_width": MODEL["max_span_width"]}
    reader = DatasetReader.from_params(Params(reading))
    model = Model.from_params(Params(MODEL), vocab=Vocabulary()).eval()
    for name, weight in model.named_parameters():
        torch.nn.init.normal_(weight, mean=float("LayerNorm.weight" in name), std=0.3)
    model._antecedent_scorer._module.bias.data += LINK_BIAS
    torch.save(model.state_dict(), "weights.th")
    Path("expected.json").write_text(json.dumps([observe(model, reader, text) for text in TEXTS]) + "\n")
    (encoder / "pytorch_model.bin").unlink()  # the archive has these weights
