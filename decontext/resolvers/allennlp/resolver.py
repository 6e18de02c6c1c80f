"""bert-coref on a checkpoint that AllenNLP trained, such as the published SpanBERT-large."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from decontext.networks.inputs.windows import Window, cut_windows, split_pieces
from decontext.networks.layers import with_dummy
from decontext.networks.runtime.onednn import use_onednn
from decontext.resolution import Resolution
from decontext.resolvers.allennlp.checkpoint import load_archive
from decontext.resolvers.chains import Options, Span, join_links

_WINDOW, _OVERLAP = 1536, 512  # pieces; AllenNLP reads any text whole, in memory that grows with it
_PLAIN = str.maketrans("’‘“”", "''\"\"")


class AllenNlpResolver:
    """Resolves a text window by window with a loaded checkpoint."""

    def __init__(self, path: Path, device: str) -> None:
        self.model, self.tokenizer = load_archive(path)
        self.model.move_to(device)
        if self.model.device.type == "cpu":
            use_onednn(self.model)

    def resolve(self, texts: Sequence[str]) -> list[Resolution]:
        """Without tokens: this network tags no words."""
        return [Resolution(join_links(self._links(text))) for text in texts]

    @torch.inference_mode()
    def rank(self, window: Window) -> tuple[Tensor, Tensor, Tensor]:
        words = [word.translate(_PLAIN).encode(errors="replace").decode() for word in window.words()]
        encoding = self.tokenizer.encode(words, is_pretokenized=True, add_special_tokens=False)
        inputs = (encoding.ids, encoding.word_ids, window.text.sentences[window.first : window.end].tolist())
        return self.model(*(torch.tensor(values, dtype=torch.long, device=self.model.device) for values in inputs))

    def _links(self, text: str) -> dict[Span, Options]:
        pieced, links = split_pieces(text, self.tokenizer), dict[Span, Options]()
        for window in cut_windows(pieced, _WINDOW, _OVERLAP):
            kept, candidates, scores = self.rank(window)
            places = (kept + window.first).tolist()
            spans = [(pieced.words.starts[first], pieced.words.ends[last]) for first, last in places]
            for index, row in enumerate(with_dummy(scores).softmax(-1).tolist()):
                if places[index][1] >= window.own and max(row) > row[0]:
                    options = zip((spans[other] for other in candidates[index].tolist()), row[1:], strict=True)
                    links[spans[index]] = sorted(options, key=lambda option: -option[1])
        return links
