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
    """Runs any `Resolver`, checks its results, and has the tagger supply the tokens and needs that they lack."""

    resolver: Resolver
    tagger: Callable[[], Tagger]  # loads it at the first need
    wants_needs: bool = False
    stages = PassOn()

    def predict(self, inputs: Sequence[str]) -> list[Resolution]:
        found = list(self.resolver.resolve(inputs))
        _check(found, inputs)
        if lacking := [index for index, one in enumerate(found) if self._is_lacking(one)]:
            supplied = self.tagger().annotate([inputs[index] for index in lacking])
            for index, extra in zip(lacking, supplied, strict=True):
                own = found[index]
                tokens = extra.tokens if own.tokens is None else own.tokens
                found[index] = replace(own, tokens=tokens, needs=extra.needs if own.needs is None else own.needs)
        return found

    def _is_lacking(self, resolution: Resolution) -> bool:
        lacks_tokens = resolution.tokens is None and bool(resolution.chains)
        return lacks_tokens or (self.wants_needs and resolution.needs is None)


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
