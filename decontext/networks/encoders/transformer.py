"""A Hugging Face transformer over independent segments, pooled to a vector per word."""

from contextlib import nullcontext
from typing import TYPE_CHECKING, cast

from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from decontext.errors import DecontextError
from decontext.networks.encoders.bert import Bert
from decontext.networks.encoders.lora import add_adapters
from decontext.networks.inputs.batch import Batch
from decontext.networks.inputs.windows import SHAPES
from decontext.networks.settings import EncoderSettings

if TYPE_CHECKING:
    from transformers import PreTrainedModel

# Not cuDNN's, which recent GPUs prefer: it builds a plan for each new shape, and nearly every batch has one.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class TransformerEncoder(nn.Module):
    """Wraps the transformer and marks which of its weights learn."""

    def __init__(self, transformer: "PreTrainedModel | Bert", settings: EncoderSettings) -> None:
        super().__init__()
        self.transformer, self.settings = transformer, settings
        self.size: int = transformer.config.hidden_size
        embeddings = cast(nn.Embedding, transformer.get_input_embeddings())
        self.shapes = nn.Embedding(SHAPES, embeddings.weight.shape[1]) if settings.case_features else None
        if self.shapes is not None:
            nn.init.zeros_(self.shapes.weight)

        whole = settings.tuned_layers is None and not settings.adapter_rank
        transformer.requires_grad_(whole)
        embeddings.requires_grad_(settings.tune_embeddings)
        if not whole:
            for layer in _top_layers(transformer, settings.tuned_layers):
                if settings.adapter_rank:
                    add_adapters(layer, settings.adapter_rank)
                else:
                    layer.requires_grad_(True)

    def forward(self, batch: Batch) -> Tensor:
        """Return [B, W, H]."""
        embedded = self.transformer.get_input_embeddings()(batch.ids)  # [S, L, H]
        if self.shapes is not None:
            embedded = embedded + self.shapes(batch.shapes)
        # The choice holds for the whole process, so a CPU's threads must not set and restore it side by side.
        with sdpa_kernel(_ATTENTION_KERNELS) if embedded.is_cuda else nullcontext():
            output = self.transformer(inputs_embeds=embedded, attention_mask=batch.piece_mask)
        pieces: Tensor = output.last_hidden_state.flatten(0, 1)  # [S * L, H]
        return (pieces[batch.first_piece] + pieces[batch.last_piece]) / 2


def _top_layers(transformer: "PreTrainedModel | Bert", count: int | None) -> list[nn.Module]:
    depth = transformer.config.num_hidden_layers
    for module in transformer.modules():
        if isinstance(module, nn.ModuleList) and len(module) == depth:
            return list(module)[0 if count is None else max(depth - count, 0) :]
    raise DecontextError(
        "This encoder has no plain list of layers. Remove tuned_layers and adapter_rank to tune it whole."
    )
