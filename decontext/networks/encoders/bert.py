"""BERT and RoBERTa for inference, under the weight names of transformers, which takes seconds to import."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_NEEDED = {"hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size", "layer_norm_eps"}
_NEEDED |= {"vocab_size", "max_position_embeddings", "type_vocab_size", "pad_token_id"}


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in ("bert", "roberta")
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and config.keys() >= _NEEDED
    )


class _Linear(nn.Linear):
    def reset_parameters(self) -> None:
        """Weights are always loaded, and drawing them first would take a second."""


def _table(rows: int, size: int) -> nn.Embedding:
    return nn.Embedding(rows, size, _weight=torch.empty(rows, size))


class _Residual(nn.Module):
    def __init__(self, inputs: int, config: SimpleNamespace) -> None:
        super().__init__()
        self.dense = _Linear(inputs, config.hidden_size)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)

    def forward(self, inputs: Tensor, skipped: Tensor) -> Tensor:
        return self.LayerNorm(self.dense(inputs) + skipped)


def _attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    """Attention over [S, heads, L, size]. For training in bfloat16 on a CPU, plain products beat the fused kernel."""
    if not (torch.is_grad_enabled() and torch.is_autocast_enabled("cpu")):
        return functional.scaled_dot_product_attention(query, key, value, mask)
    scores = query * query.shape[-1] ** -0.5 @ key.transpose(2, 3)
    return scores.masked_fill_(~mask, -torch.inf).softmax(-1) @ value


class _Layer(nn.Module):
    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        size, self.heads = config.hidden_size, config.num_attention_heads
        projections = nn.ModuleDict({name: _Linear(size, size) for name in ("query", "key", "value")})
        self.attention: Any = nn.ModuleDict({"self": projections, "output": _Residual(size, config)})
        self.intermediate = nn.ModuleDict({"dense": _Linear(size, config.intermediate_size)})
        self.output = _Residual(config.intermediate_size, config)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        projected = [
            part for linear in self.attention["self"].values() for part in linear(states).split(states.shape[-1], -1)
        ]
        query, key, value = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in projected)
        states = self.attention["output"](_attend(query, key, value, mask).transpose(1, 2).flatten(2), states)
        return self.output(functional.gelu(self.intermediate["dense"](states)), states)

    @torch.no_grad()
    def fuse(self) -> None:
        parts = list(self.attention["self"].values())
        fused = _Linear(parts[0].in_features, 3 * parts[0].in_features)
        fused.weight = nn.Parameter(torch.cat([part.weight for part in parts]), requires_grad=False)
        fused.bias = nn.Parameter(torch.cat([part.bias for part in parts]), requires_grad=False)
        self.attention["self"] = nn.ModuleDict({"fused": fused})


class Layers(nn.Module):
    """All that lies above the embeddings. Another runtime can take its place."""

    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        self.layer: Any = nn.ModuleList(_Layer(config) for _ in range(config.num_hidden_layers))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """[S, L, H] and [S, L] give [S, L, H]."""
        for layer in self.layer:
            states = layer(states, mask[:, None, None])
        return states

    def fuse(self) -> None:
        """Make each layer's queries, keys and values one product. The weights then lose their names."""
        for layer in self.layer:
            layer.fuse()


class Bert(nn.Module):
    """The encoder of BERT or RoBERTa, built from its configuration."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        self.config = shape = SimpleNamespace(**config)
        self.embeddings: Any = nn.ModuleDict(
            {
                "word_embeddings": _table(shape.vocab_size, shape.hidden_size),
                "position_embeddings": _table(shape.max_position_embeddings, shape.hidden_size),
                "token_type_embeddings": _table(shape.type_vocab_size, shape.hidden_size),
                "LayerNorm": nn.LayerNorm(shape.hidden_size, shape.layer_norm_eps),
            }
        )
        self.encoder: Any = Layers(shape)
        self._first_position = shape.pad_token_id + 1 if shape.model_type == "roberta" else 0

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embeddings["word_embeddings"]

    def forward(self, inputs_embeds: Tensor, attention_mask: Tensor) -> SimpleNamespace:
        """[S, L, H] and [S, L] give `last_hidden_state`, [S, L, H]."""
        tables = self.embeddings
        positions = tables["position_embeddings"].weight.narrow(0, self._first_position, inputs_embeds.shape[1])
        states = tables["LayerNorm"](inputs_embeds + tables["token_type_embeddings"].weight[0] + positions)
        return SimpleNamespace(last_hidden_state=self.encoder(states, attention_mask))
