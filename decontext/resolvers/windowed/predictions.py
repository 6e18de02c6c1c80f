"""A span model's predictions for one text, and the steps before and after them. Nothing here needs PyTorch."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from tokenizers import Tokenizer

from decontext.networks.inputs.windows import PiecedText, prepare_tokenizer, split_pieces
from decontext.resolution import Need, Resolution, Token
from decontext.resolvers.chains import Options, Span, join_links
from decontext.words import Words

NeedRow = tuple[int, int, float, Any]  # a sentence's number, that of the one it leans on, the probability, the kind


@dataclass
class Links:
    """Each anaphor's likely antecedents, and each typed span's label."""

    options: dict[Span, Options] = field(default_factory=dict)
    labels: dict[Span, str] = field(default_factory=dict)


@dataclass
class Predictions:
    """What was found in all the windows of a text. It is plain data, and cheap to send to another process."""

    tags: list[str]
    entities: Links = field(default_factory=Links)
    events: Links = field(default_factory=Links)
    needs: list[NeedRow] | None = None  # None: the model has no head for them


class PieceStages:
    """Cuts a text into word pieces before the model, and joins its links into chains afterwards."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = prepare_tokenizer(tokenizer)

    def __reduce__(self) -> tuple[type, tuple[Tokenizer]]:
        return PieceStages, (self.tokenizer,)  # a pickled tokenizer forgets how it was prepared

    def encode(self, text: str) -> PiecedText:
        return split_pieces(text, self.tokenizer)

    def decode(self, model_input: PiecedText, prediction: Predictions) -> Resolution:
        entities, events, words = prediction.entities, prediction.events, model_input.words
        tokens = tuple(map(Token, words.starts, words.ends, prediction.tags, words.sentence_starts))
        chains = join_links(entities.options, entities.labels, tokens=tokens)
        chains += join_links(events.options, events.labels, "event")
        return Resolution(chains, tokens, None if prediction.needs is None else _needs(prediction.needs, words))


def _needs(rows: list[NeedRow], words: Words) -> tuple[Need, ...]:
    firsts = [index for index, starts in enumerate(words.sentence_starts) if starts]
    spans = [(words.starts[first], words.ends[end - 1]) for first, end in pairwise([*firsts, len(words)])]
    return tuple(Need(*spans[own], *spans[other], probability, kind) for own, other, probability, kind in sorted(rows))
