"""rule-based (Lee et al. 2013): ten deterministic sieves over a parse."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from decontext.resolution import Chain, Resolution
from decontext.resolvers.chains import Options, Span, join_links
from decontext.resolvers.rule_based.manifest import RuleManifest
from decontext.resolvers.rule_based.sieves.passes import Link, find_links, post_process
from decontext.resolvers.stages import Runtime
from decontext.syntax.discourse import analyse
from decontext.syntax.parser import Parser

UNMEASURED = 0.5


class RuleResolver:
    """Parses each text, then links its mentions sieve by sieve."""

    def __init__(self, precisions: Mapping[str, float], parser: Parser) -> None:
        self.precisions, self.parser = precisions, parser

    @classmethod
    def load(cls, folder: Path, manifest: RuleManifest, parser: Parser) -> "RuleResolver":
        return cls(manifest.precisions, parser)

    def save(self, folder: Path, *, bundled: bool = False) -> RuleManifest:
        """The manifest is the whole model."""
        return RuleManifest(precisions=dict(self.precisions))

    def prepare_for_inference(self, device: str, *, full_precision: bool = False) -> Runtime:
        if device not in ("auto", "cpu"):  # it runs on the CPU either way, but a wrong name is still a mistake
            from decontext.networks.runtime.device import choose_device

            choose_device(device)
        return Runtime()

    def resolve(self, texts: Sequence[str]) -> list[Resolution]:
        parses = self.parser.parse(texts)
        return [Resolution(self._chains(post_process(find_links(analyse(parse)))), parse.tokens()) for parse in parses]

    def _chains(self, links: Sequence[Link]) -> tuple[Chain, ...]:
        options: dict[Span, Options] = {}
        for link in links:
            precision = self.precisions.get(f"{link.sieve}: {link.case}", self.precisions.get(link.sieve, UNMEASURED))
            options[link.mention.span] = [(link.antecedent.span, precision)]
        return join_links(options)
