"""A resolver's scores on a labelled corpus, and the default confidences that follow from them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from decontext.chunking.chunker import Chunker
from decontext.corpora.document import Document
from decontext.corpora.editing import under_title
from decontext.engine import Engine, Item, ResolvedText
from decontext.errors import DecontextError
from decontext.lexicon import THIRD_PERSON
from decontext.rewriting.kinds import KINDS, same_for_all
from decontext.rewriting.plan import Rules
from decontext.scoring.coreference import coreference_figures
from decontext.scoring.edits import Verdict, after_title, calibration_error, count_resolvable, judge, tally
from decontext.scoring.events import event_figures
from decontext.scoring.needs import needs_figures
from decontext.scoring.queries import query_figures
from decontext.scoring.stand_alone import stand_alone
from decontext.support.batches import batched

CHUNK_SIZES = (1, 50, 100)
_BATCH = 32
_EVERY_LINK = Rules(min_confidence=same_for_all(0))
_THRESHOLDS = [*(step / 100 for step in range(100)), 0.995, 0.998, 0.999]
_THRESHOLDS_RUN = 6
_FEWEST_KEPT = 0.2  # of the right edits: a resolver that never edits is precise, but of no use


@dataclass(frozen=True)
class Evaluation:
    """Documents that are resolved once, and can then be rewritten under any rules."""

    documents: Sequence[Document]
    texts: Sequence[ResolvedText]

    def verdicts(self, rules: Rules) -> list[Verdict]:
        return [verdict for verdicts in self._verdicts_by_document(rules) for verdict in verdicts]

    def pronoun_verdicts(self, rules: Rules) -> list[Verdict]:
        return [verdict for verdict in self.verdicts(replace(rules, mode="pronoun")) if verdict.is_pronoun]

    def scores(self, rules: Rules) -> dict[str, float | None]:
        """In percent: edits by the paper's method, edits of a run under `rules`, then chains. Counts follow."""
        resolved = [(d, text.resolution) for d, text in zip(self._as_read, self.texts, strict=True)]
        if all(document.query for document in self.documents):
            return _rounded(query_figures(resolved)) | {"documents": len(self.documents)}
        resolvable = sum(map(count_resolvable, self._as_read))
        default = self.pronoun_verdicts(rules)
        papers, ours = (
            tally(self.pronoun_verdicts(replace(_EVERY_LINK, verbatim=True)), resolvable),
            tally(default, resolvable),
        )
        others = tally(
            [verdict for verdict in self.verdicts(replace(rules, mode="coreference")) if not verdict.is_pronoun]
        )
        figures = {
            "edit_precision": papers.precision,
            "edit_recall": papers.recall,
            "edit_f1": papers.f1,
            "default_precision": ours.precision,
            "default_recall": ours.recall,
            "default_calibration_error": calibration_error(default),
            "calibration_error": calibration_error(self.pronoun_verdicts(_EVERY_LINK)),
            "noun_phrase_precision": others.precision,
            **coreference_figures(resolved),
            **event_figures(resolved),
            **needs_figures(resolved),
            "tag_accuracy": self._tag_accuracy(),
        }
        counts = {
            "documents": len(self.documents),
            "pronouns": resolvable,
            "default_edits": ours.edits,
            "noun_phrase_edits": others.edits,
        }
        return _rounded(figures) | counts | self._title_scores(rules)

    def chunk_scores(self, rules: Rules, sizes: Sequence[int] = CHUNK_SIZES) -> dict[str, float | None]:
        """The stand-alone rate in percent and the index size, for chunks of each size."""
        pairs = zip(self.documents, self.texts, strict=True)
        chunkers = [(d, Chunker(text.view, text.resolution, rules)) for d, text in pairs if d.needs is not None]
        figures: dict[str, float | None] = {}
        for size in sizes:
            found = stand_alone((document, chunker.chunks(size)) for document, chunker in chunkers)
            figures |= {f"stand_alone_{size}": found.rate, f"index_size_{size}": found.index_size}
        return _rounded(figures)

    def choose_min_confidence(self) -> Mapping[str, float]:
        """Return, for each kind of edit that has a target precision, the threshold that reaches it here."""
        return {
            kind: self._threshold(kind, spec.target_precision, spec.lowest_confidence)
            for kind, spec in KINDS.items()
            if spec.target_precision is not None
        }

    def _threshold(self, kind: str, target: float, lowest: float) -> float:
        def run_at(threshold: float) -> list[Verdict]:
            rules = Rules(
                mode="pronoun" if kind == "pronoun" else "coreference", min_confidence=same_for_all(threshold)
            )
            return [v for v in self.verdicts(rules) if v.edit.kind == kind and v.is_pronoun == (kind == "pronoun")]

        estimate = choose_threshold(run_at(0), target, lowest)
        # A real run makes a few more edits than that counts, since an unsure antecedent gives way to a nearer one.
        tried = [threshold for threshold in _THRESHOLDS if threshold >= estimate][:_THRESHOLDS_RUN]
        return next((t for t in tried if (tally(run_at(t)).precision or 0) >= target), estimate)

    @cached_property
    def _as_read(self) -> list[Document]:
        """The documents in the offsets of their resolutions: with the title in front, where that was read."""
        pairs = zip(self.documents, self.texts, strict=True)
        return [under_title(document) if text.view.context_end else document for document, text in pairs]

    def _verdicts_by_document(self, rules: Rules) -> list[list[Verdict]]:
        return [
            list(judge(document, (after_title(edit, text.view.context_end) for edit in text.rewrite(rules).edits)))
            for document, text in zip(self._as_read, self.texts, strict=True)
        ]

    def _title_scores(self, rules: Rules) -> dict[str, float | None]:
        """Count the pronouns that are a text's first mention of something in its title, and the share mended."""
        if not any(text.view.context_end for text in self.texts):
            return {}
        mended = total = 0
        by_document = self._verdicts_by_document(replace(rules, mode="pronoun"))
        for document, text, verdicts in zip(self.documents, self.texts, by_document, strict=True):
            links = (span for _, span in document.title_links or () if document.form(span) in THIRD_PERSON)
            starts = {span[0] + text.view.context_end for span in links if not document.is_silent_on(span)}
            mended += sum(verdict.right and verdict.edit.start in starts for verdict in verdicts)
            total += len(starts)
        return _rounded({"title_recall": 100 * mended / total if total else None}) | {"title_pronouns": total}

    def _tag_accuracy(self) -> float | None:
        """A labelled word that our tokenisation cuts differently counts as wrong."""
        right = total = 0
        for document, text in zip(self._as_read, self.texts, strict=True):
            if text.resolution.tokens is not None:
                found = {((token.start, token.end), token.tag) for token in text.resolution.tokens}
                right, total = right + len(found.intersection(document.tags)), total + len(document.tags)
        return 100 * right / total if total else None


def choose_threshold(verdicts: Sequence[Verdict], target: float, lowest: float) -> float:
    """The lowest threshold from `lowest` up that reaches the target, or else the most precise one that is of use."""
    scores = {t: tally([verdict for verdict in verdicts if verdict.edit.confidence >= t]) for t in _THRESHOLDS}
    precisions = {
        t: s.precision or 0 for t, s in scores.items() if s.right and s.right >= _FEWEST_KEPT * scores[0].right
    }
    reaching = [t for t, precision in precisions.items() if t >= lowest and precision >= target]
    return (
        min(reaching) if reaching else max(reversed(precisions), key=precisions.__getitem__, default=_THRESHOLDS[-1])
    )


def _rounded(figures: Mapping[str, float | None]) -> dict[str, float | None]:
    return {name: None if value is None else round(value, 2) for name, value in figures.items()}


def evaluate(
    engine: Engine, documents: Sequence[Document], advance: Callable[[int], object] = lambda count: None
) -> Evaluation:
    """Resolve the documents as plain text. The resolver `given` gets their own labels, which shows the ceiling."""
    if all(document.chains is None and not document.tags and not document.has_subtypes for document in documents):
        raise DecontextError("The corpus labels neither coreference nor tags, so there is nothing to score.")
    texts: list[ResolvedText] = []
    given = engine.settings.takes_clusters
    for batch in batched(documents, _BATCH):
        # Without its links to the text, an edit from a title could not be judged.
        titles = [None if d.title_links is None else d.title for d in batch]
        items = [Item(d.text, t, d.chains if given else None, "text") for d, t in zip(batch, titles, strict=True)]
        texts += engine.resolve(items)
        advance(len(batch))
    return Evaluation(documents, texts)
