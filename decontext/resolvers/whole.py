"""Resolvers that do all their work in one call, in the three steps that the engine takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from decontext.errors import DecontextError
from decontext.resolution import Resolution, Resolver, Tagger


class PassOn:
    """Host stages that leave everything to `predict`."""

    def encode(self, text: str) -> str:
        return text

    def decode(self, model_input: str, prediction: Resolution) -> Resolution:
        return prediction


@dataclass(frozen=True)
class WholeResolver:
    """Runs any `Resolver`, checks its results, and has the tagger supply the tokens that they lack."""

    resolver: Resolver
    tagger: Callable[[], Tagger]  # loads it at the first need
    stages = PassOn()

    def predict(self, inputs: Sequence[str]) -> list[Resolution]:
        found = list(self.resolver.resolve(inputs))
        _check(found, inputs)
        if untagged := [index for index, one in enumerate(found) if one.tokens is None and one.chains]:
            for index, tokens in zip(untagged, self.tagger().tag([inputs[index] for index in untagged]), strict=True):
                found[index] = replace(found[index], tokens=tokens)
        return found


def _check(resolutions: Sequence[Resolution], texts: Sequence[str]) -> None:
    """Refuse results that another package's resolver shifted between texts, or placed outside one."""
    if len(resolutions) != len(texts):
        raise DecontextError(f"The resolver returned {len(resolutions)} results for {len(texts)} texts.")
    for resolution, text in zip(resolutions, texts, strict=True):
        for mention in (mention for chain in resolution.chains for mention in chain.mentions):
            if not 0 <= mention.start < mention.end <= len(text):
                raise DecontextError(
                    f"The resolver returned the span {mention.start}:{mention.end}, which is outside the text."
                )
