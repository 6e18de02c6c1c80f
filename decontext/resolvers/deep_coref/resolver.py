"""deep-coref (Clark and Manning 2016): a neural ranker over mentions that a parser finds."""

from collections.abc import Sequence
from pathlib import Path

import torch

from decontext.model_folder import shared_files
from decontext.model_folder.folder import WEIGHTS
from decontext.model_folder.weights import load_weights, save_weights
from decontext.resolution import Chain, Resolution
from decontext.resolvers.chains import Options, Span, join_links
from decontext.resolvers.deep_coref.features import pair_input
from decontext.resolvers.deep_coref.manifest import DeepManifest, PairSettings
from decontext.resolvers.deep_coref.network import MentionRanker
from decontext.resolvers.stages import Runtime
from decontext.syntax.discourse import Discourse, analyse
from decontext.syntax.parser import Parser


class DeepResolver:
    """Parses each text, then ranks the antecedents of its mentions."""

    def __init__(self, model: MentionRanker, parser: Parser) -> None:
        self.model, self.parser = model, parser

    @classmethod
    def untrained(cls, settings: PairSettings, parser: Parser) -> "DeepResolver":
        return cls(MentionRanker(settings, shared_files.first_vectors(settings.glove)), parser)

    @classmethod
    def load(cls, folder: Path, manifest: DeepManifest, parser: Parser) -> "DeepResolver":
        model = MentionRanker(manifest.network, shared_files.load_vectors(folder, manifest.shared_sha256))
        shared_files.fill(model, load_weights(folder / WEIGHTS), folder)
        return cls(model, parser)

    def save(self, folder: Path, *, bundled: bool = False) -> DeepManifest:
        settings = self.model.settings
        save_weights(folder / WEIGHTS, self.model.tuned_weights(), int8=bundled)
        shared = shared_files.save_vectors(self.model.vectors, folder, share=bundled and settings.glove is None)
        return DeepManifest(network=settings, shared_sha256=shared)

    def prepare_for_inference(self, device: str, *, full_precision: bool = False) -> Runtime:
        self.model.move_to(device)
        return Runtime(str(self.model.device))

    def resolve(self, texts: Sequence[str]) -> list[Resolution]:
        return [Resolution(self._chains(analyse(parse)), parse.tokens()) for parse in self.parser.parse(texts)]

    @torch.inference_mode()
    def _chains(self, discourse: Discourse) -> tuple[Chain, ...]:
        if len(discourse.phrases) < 2:
            return ()
        chances = self.model.log_probabilities(self.model.eval()([pair_input(discourse)])).exp().cpu().numpy()
        links: dict[Span, Options] = {}
        for index in chances.argmax(1).nonzero()[0]:
            spans = (phrase.span for phrase in discourse.candidates[index])
            options = zip(spans, chances[index, 1:].tolist(), strict=False)
            ranked, span = sorted(options, key=lambda option: -option[1]), discourse.phrases[index].span
            if ranked[0][0] < span:  # not a phrase that starts with this one
                links[span] = ranked
        return join_links(links)
