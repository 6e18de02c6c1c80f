"""Edit metrics: is the pasted antecedent the labelled one? Heads are found by rule, so no tagger sways a score."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from decontext.corpora.document import Document, Span
from decontext.lexicon import PRONOUNS, THIRD_PERSON
from decontext.rewriting.edits import Edit

_CORE_END = re.compile(
    r"[,(\[{:;–—]|--|\s-\s|\s(?:of|in|on|at|to|for|from|with|without|by|about|like|such\s+as"
    r"|that|which|who|whom|whose|where)(?![\w-])",
    re.IGNORECASE,
)
_POSSESSIVE = re.compile(r"(?:['’]s|(?<=s)['’])$", re.IGNORECASE)
_CONJUNCTION = re.compile(r"\b(?:and|or)\b", re.IGNORECASE)
_FIRST_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Verdict:
    """One edit, judged."""

    is_pronoun: bool  # one of the third-person pronouns that precision and recall count
    edit: Edit
    right: bool


@dataclass(frozen=True)
class EditScores:
    """Figures in percent, None where there is nothing to divide by."""

    right: int
    edits: int
    resolvable: int

    @property
    def precision(self) -> float | None:
        return 100 * self.right / self.edits if self.edits else None

    @property
    def recall(self) -> float | None:
        return 100 * self.right / self.resolvable if self.resolvable else None

    @property
    def f1(self) -> float | None:
        return 200 * self.right / (self.edits + self.resolvable) if self.edits + self.resolvable else None


def head_key(text: str, span: Span) -> tuple[int, bool]:
    """Where the phrase's core ends, and whether it is a coordination. Two phrases match if these are equal."""
    phrase = text[span[0] : span[1]]
    cut = _CORE_END.search(phrase, 1)
    core = _POSSESSIVE.sub("", phrase[: cut.start() if cut else None].rstrip()).rstrip()
    return span[0] + len(core), bool(_CONJUNCTION.search(core))


def count_resolvable(document: Document) -> int:
    """The pronouns that have an earlier non-pronoun mention in their chain."""
    count = 0
    for chain in document.chains or ():
        named = False
        for span in chain:
            form = document.form(span)
            count += named and form in THIRD_PERSON and not document.is_silent_on(span)
            named = named or form not in PRONOUNS
    return count


def judge(document: Document, edits: Iterable[Edit]) -> Iterator[Verdict]:
    """Judge each edit, but for those on which the labels are silent."""
    if document.chains is None:
        return
    text = document.text
    heads = [
        {head_key(text, span) for span in chain if document.form(span) not in PRONOUNS} for chain in document.chains
    ]
    mentions = [(span, keys) for chain, keys in zip(document.chains, heads, strict=True) for span in chain]
    by_span, by_head = dict(mentions), {head_key(text, span): keys for span, keys in mentions}
    for edit in edits:
        span = (edit.start, edit.end)
        if edit.kind == "pronoun" and (word := _FIRST_WORD.match(text, edit.start)):
            span = word.span()  # without the verb that changed with it
        if not document.is_silent_on(span):
            is_pronoun = text[span[0] : span[1]].lower() in THIRD_PERSON
            keys = by_span.get(span) or (set() if is_pronoun else by_head.get(head_key(text, span), set()))
            yield Verdict(is_pronoun, edit, head_key(text, (edit.antecedent_start, edit.antecedent_end)) in keys)


def after_title(edit: Edit, length: int) -> Edit:
    """Return the edit in the offsets of a text that has its title in front, in the first `length` characters."""
    shift = length if edit.antecedent_in == "text" else 0
    return replace(
        edit,
        start=edit.start + length,
        end=edit.end + length,
        antecedent_start=edit.antecedent_start + shift,
        antecedent_end=edit.antecedent_end + shift,
    )


def calibration_error(verdicts: Sequence[Verdict]) -> float | None:
    """In percent: how far confidence is from the share of right edits, averaged over ten bins of equal width."""
    excess = [0.0] * 10
    for verdict in verdicts:
        excess[min(int(verdict.edit.confidence * 10), 9)] += verdict.edit.confidence - verdict.right
    return 100 * sum(map(abs, excess)) / len(verdicts) if verdicts else None


def tally(verdicts: Sequence[Verdict], resolvable: int = 0) -> EditScores:
    return EditScores(sum(verdict.right for verdict in verdicts), len(verdicts), resolvable)
