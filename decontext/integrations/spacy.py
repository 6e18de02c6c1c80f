"""The spaCy component `decontext`. spaCy finds it through an entry point, so importing it loads no model."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from inspect import Signature, signature
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from decontext.api import Decontextualizer
from decontext.integrations.shared import shared_rewriter
from decontext.support.batches import batched

_PREFIX = "decontext"


def make_component(nlp: Language, name: str, **options: Any) -> "Component":
    """Build the component from its config, which holds arguments of `Decontextualizer`."""
    return Component(options)


# spaCy checks a config against the factory's signature, and fills in the defaults from it.
_nlp, _name, _ = signature(make_component).parameters.values()
make_component.__signature__ = Signature([_nlp, _name, *signature(Decontextualizer).parameters.values()])  # type: ignore[attr-defined]
Language.factory("decontext", func=make_component)


class Component:
    """Sets `doc.spans["decontext_<kind>_<number>"]` for each chain, `doc._.rewritten` and `doc._.edits`."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        shared_rewriter(**options)  # a bad option is reported now

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 64) -> Iterator[Doc]:
        rewriter = shared_rewriter(**self.options)
        for batch in batched(docs, batch_size):
            for doc, result in zip(batch, rewriter.pipe(doc.text for doc in batch), strict=True):
                # Plain data, so that a document can still be serialised.
                doc._.rewritten, doc._.edits = result.text, [asdict(edit) for edit in result.edits]
                for key in [key for key in doc.spans if key.startswith(f"{_PREFIX}_")]:
                    del doc.spans[key]
                for number, chain in enumerate(result.chains, 1):
                    spans = (
                        doc.char_span(m.start, m.end, m.label or "", alignment_mode="expand") for m in chain.mentions
                    )
                    doc.spans[f"{_PREFIX}_{chain.kind}_{number}"] = [span for span in spans if span is not None]
                yield doc


for _attribute in ("rewritten", "edits"):
    if not Doc.has_extension(_attribute):
        Doc.set_extension(_attribute, default=None)
