"""stanza's coreference processor. It gives no probabilities, so every link counts as sure."""

from collections.abc import Sequence
from typing import Any

from decontext.errors import DecontextError
from decontext.networks.runtime.device import choose_device
from decontext.resolution import Chain, Mention, Resolution


class StanzaResolver:
    """Runs stanza on one text at a time."""

    def __init__(self, package: str | None, device: str) -> None:
        """`package` names one of stanza's English coreference models."""
        try:
            import stanza
        except ImportError:
            raise DecontextError("This resolver needs its extra: pip install '.[stanza]' in the checkout.") from None
        self.device = str(choose_device(device))
        try:
            self.pipeline = stanza.Pipeline(
                "en",
                processors={"tokenize": "default", "coref": package or "default"},
                package=None,
                download_method="reuse_resources",
                coref_use_zeros=False,
                logging_level="ERROR",
                device=self.device,
            )
        except Exception as error:  # its own errors and those of two HTTP clients share no base class
            reason = str(error).strip().split("\n")[0][:300]
            raise DecontextError(
                f"Cannot load stanza's models: {reason}\nThey are fetched once, so connect to the network, "
                "or use a bundled resolver."
            ) from error
        self.version: str = stanza.__version__

    def resolve(self, texts: Sequence[str]) -> list[Resolution]:
        # Given a list, the processor would join the documents and put the chains on a copy.
        return [_resolution(self.pipeline(text)) if text.strip() else Resolution(()) for text in texts]


def _resolution(document: Any) -> Resolution:
    def span(mention: Any) -> tuple[int, int]:
        words = document.sentences[mention.sentence].words
        # The words of a multi-word token may have no offsets of their own.
        first, last = (
            word.parent if word.start_char is None else word
            for word in (words[mention.start_word], words[mention.end_word - 1])
        )
        return first.start_char, last.end_char

    chains = (sorted(set(map(span, chain.mentions))) for chain in document.coref or ())
    return Resolution(tuple(Chain(tuple(Mention(*span) for span in spans)) for spans in chains if len(spans) > 1))
