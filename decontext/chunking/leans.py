"""Gathers what each sentence leans on: from the model's needs, from the chains, and from the text's structure."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from decontext.lexicon import DEMONSTRATIVES, PRONOUNS, THIRD_PERSON
from decontext.markup.sentences import Sentence
from decontext.markup.view import Block, View
from decontext.resolution import Chain, Mention, Resolution
from decontext.rewriting.edits import Edit

# Probabilities for what no model predicts.
ON_STRUCTURE = 0.9  # a row on its header; a lead-in with a colon on what follows, and a list on that lead-in
ON_ITEM_START = 0.4  # a later sentence of a list item on its first
ON_TEXT_ABOVE = 0.5  # a code block or formula on the sentence before it
ON_LOOSE_LEAD_IN = 0.15  # a list on a sentence before it that has no colon
UNLINKED_PRONOUN = 0.15  # a pronoun on the sentence before it, where the resolver found no antecedent
DOUBTFUL_LINK = 0.5  # the same, for the share of a link's probability that its confidence leaves
EDIT_DOUBT = 0.03  # added to an edit's own doubt: the writer's words are a little safer than any paste
VAGUE = 0.2  # a noun phrase is edited only where its need is at least this likely
_JOINTS = (" and", " or", " OR", " AND")
_NAMINGS = 6  # earlier sentences that may name an entity, which keeps a long chain's cost linear


class Lean(NamedTuple):
    """A need of one sentence. It is met where any sentence of `on` is shown, and the first is the one to carry."""

    on: tuple[int, ...] | range
    probability: float
    is_mended: bool = False  # an edit stands in for those sentences, and the probability is that it is wrong


Found = Iterator[tuple[int, Lean]]  # with the number of the sentence that leans


class Leans:
    """The needs of a text's sentences, by their numbers."""

    def __init__(
        self, view: View, resolution: Resolution, sentences: Sequence[Sentence], edits: Sequence[Sequence[Edit]]
    ) -> None:
        """`edits` holds the sure edits of each sentence, were it shown alone."""
        self._view, self._sentences, self._edits = view, sentences, edits
        self._starts = [sentence.start for sentence in sentences]
        self._introduced = self._find_introduced()
        self.vague: set[tuple[int, int]] = set()  # a sentence, and one that a noun phrase in it leans on
        self.of: list[list[Lean]] = [[] for _ in sentences]
        for number, lean in (*self._predicted(resolution), *self._of_pronouns(resolution), *self._of_structure()):
            if self._can_break(number, lean):
                self.of[number].append(lean)

    def sentence_at(self, offset: int) -> int:
        """The number of the sentence at a visible offset, or -1 in the title."""
        return bisect_right(self._starts, offset) - 1

    def sentence_of_antecedent(self, edit: Edit) -> int:
        """The number of the sentence that an edit pastes from, or -1 for the title."""
        if edit.antecedent_in == "context":
            return -1
        return self.sentence_at(self._view.to_visible(edit.antecedent_start, edit.antecedent_end)[0])

    def _can_break(self, number: int, lean: Lean) -> bool:
        """The title and the headings are shown with every chunk, so a need on them is always met."""
        return bool(lean.on) and number not in lean.on and self._is_text(lean.on[0])

    def _is_text(self, number: int) -> bool:
        return 0 <= number < len(self._sentences) and self._sentences[number].kind != "heading"

    def _predicted(self, resolution: Resolution) -> Found:
        for need in resolution.needs or ():
            number = self.sentence_at((need.start + need.end) // 2)
            on = self.sentence_at((need.on_start + need.on_end) // 2)
            if not self._is_text(number):
                continue
            lean = Lean(self._following(number) if on == number + 1 else (on,), need.probability)
            if need.kind == "noun_phrase" and need.probability >= VAGUE:
                self.vague.add((number, on))
                for edit in filter(self._is_of_phrase, self._edits[number]):
                    if self.sentence_of_antecedent(edit) == on:
                        lean = Lean((on,), need.probability * _doubt(edit), is_mended=True)
            yield number, lean
            # The model does not see code, so what it finds just above a block may be meant of the block.
            if on == number - 2 and self._sentences[number - 1].kind == "code":
                yield number, lean._replace(on=(number - 1,))

    def _is_of_phrase(self, edit: Edit) -> bool:
        replaced = self._view.source[edit.start : edit.end].lower()
        return edit.kind != "pronoun" or replaced.startswith(tuple(DEMONSTRATIVES))

    def _of_pronouns(self, resolution: Resolution) -> Found:
        linked: set[int] = set()
        for chain in resolution.chains:
            yield from self._of_chain(chain, linked)
        for token in resolution.tokens or ():
            is_loose = self._form(token.start, token.end) in THIRD_PERSON and token.start not in linked
            if is_loose and (number := self.sentence_at(token.start)) > 0:
                yield number, Lean((number - 1,), UNLINKED_PRONOUN)

    def _of_chain(self, chain: Chain, linked: set[int]) -> Found:
        """Yield the needs of a chain's pronouns, and add to `linked` the start of each that has an antecedent."""
        namings: list[int] = []  # sentences that name the entity, or would after an edit; the nearest first
        last = None
        for mention in chain.mentions:
            number, form = self.sentence_at(mention.start), self._form(mention.start, mention.end)
            edit = self._edit_of(mention, number)
            if form in THIRD_PERSON and namings and number >= 0:
                linked.add(mention.start)
                if number != last:
                    on = tuple(filter(self._is_text, namings))
                    yield number, Lean(on, _doubt(edit), is_mended=True) if edit else Lean(on, mention.confidence)
                if not edit:
                    yield number, Lean((number - 1,), DOUBTFUL_LINK * (1 - mention.confidence))
            if form not in PRONOUNS or edit:
                namings = [number, *(other for other in namings[:_NAMINGS] if other != number)]
            if namings:
                last = number

    def _edit_of(self, mention: Mention, number: int) -> Edit | None:
        if number < 0 or mention.start >= mention.end:
            return None
        start = self._view.starts[mention.start]
        return next((edit for edit in self._edits[number] if edit.start <= start < edit.end), None)

    def _form(self, start: int, end: int) -> str:
        word = self._view.text[start:end]
        return word if word in ("US", "IT") else word.lower()

    def _find_introduced(self) -> dict[int, range]:
        """Return the sentences of each list or table by the number of the sentence before it, and rows by header."""
        introduced = {}
        for block in self._view.blocks:
            if block.kind in ("list", "table") and (inside := self._inside(block)):
                introduced[inside[0] - 1] = inside
                if self._sentences[inside[0]].kind == "header":
                    introduced[inside[0]] = inside[1:]
        return introduced

    def _following(self, number: int) -> range:
        """The sentences of which any one completes a lead-in."""
        return self._introduced.get(number, range(number + 1, number + 2))

    def _of_structure(self) -> Found:
        for number, sentence in enumerate(self._sentences):
            if sentence.kind == "header" or self._has_colon(number) or self._breaks_off(number):
                yield number, Lean(self._following(number), ON_STRUCTURE)
            if sentence.kind in ("code", "formula"):
                yield number, Lean((number - 1,), ON_TEXT_ABOVE)
        # The innermost list or item of a sentence decides, and comes last.
        lead_ins: dict[int, Lean] = {}
        item_starts: dict[int, Lean] = {}
        for block in self._view.blocks:
            if block.kind not in ("list", "table", "item") or not (inside := self._inside(block)):
                continue
            first = inside[0]
            if block.kind == "item":
                item_starts |= dict.fromkeys(inside, Lean((first,), ON_ITEM_START))
                continue
            if self._sentences[first].kind == "header":
                yield from ((number, Lean((first,), ON_STRUCTURE)) for number in inside)
            if first in item_starts:  # nested, so it belongs to the item around it
                lead_in = item_starts[first]._replace(probability=ON_STRUCTURE)
            else:
                lead_in = Lean((first - 1,), ON_STRUCTURE if self._has_colon(first - 1) else ON_LOOSE_LEAD_IN)
            lead_ins |= dict.fromkeys(inside, lead_in)
        yield from lead_ins.items()
        yield from item_starts.items()

    def _inside(self, block: Block) -> range:
        return range(bisect_left(self._starts, block.start), bisect_left(self._starts, block.end))

    def _has_colon(self, number: int) -> bool:
        sentence = self._sentences[number]
        return sentence.kind == "prose" and self._view.text[sentence.end - 1] == ":"

    def _breaks_off(self, number: int) -> bool:
        """Whether it ends as the first of these two items does: "Boil it, or" and "Filter it"."""
        sentence = self._sentences[number]
        return sentence.kind == "prose" and self._view.text.endswith(_JOINTS, sentence.start, sentence.end)


def _doubt(edit: Edit) -> float:
    return min(1 - edit.confidence + EDIT_DOUBT, 1)
