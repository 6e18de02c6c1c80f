"""A resolution as a few hundred bytes. It comes back exactly, so stored ones give the rows of a fresh run.

The layout is part of the run's format. It is one zlib stream of a JSON header, 32-bit integers and 64-bit floats.
The numbers stand column by column and byte by byte, because like values then lie together and compress well.
"""

import json
import struct
import zlib
from collections.abc import Sequence
from itertools import accumulate, islice
from operator import add, sub
from typing import Any

from decontext.resolution import Chain, Mention, Need, Resolution, Token

Span = tuple[int, int]

# Tags, kinds and labels are stored by their place in this list. Any others follow them in the header.
_COMMON_NAMES = (
    None,
    *"NN IN DT JJ NNS . , RB VB PRP NNP VBZ CC TO VBP VBN VBG CD MD VBD PRP$ WDT WRB HYPH -LRB- -RRB- :".split(),
    *"RP JJR WP `` '' POS EX RBR JJS NNPS RBS PDT UH SYM FW LS WP$ ADD AFX GW NFP $".split(),
    *"entity event noun_phrase other".split(),
)
_COMMON_CODES = {name: code for code, name in enumerate(_COMMON_NAMES)}


def pack(resolution: Resolution) -> bytes:
    chains, tokens, needs = resolution.chains, resolution.tokens or (), resolution.needs or ()
    mentions = [mention for chain in chains for mention in chain.mentions]
    sentences: dict[Span, int] = {}  # those that the needs name, each with its number
    need_ends = [
        sentences.setdefault(span, len(sentences))
        for need in needs
        for span in ((need.start, need.end), (need.on_start, need.on_end))
    ]
    names = [token.tag for token in tokens] + [mention.label for mention in mentions]
    names += [chain.kind for chain in chains] + [need.kind for need in needs]
    codes = dict(_COMMON_CODES)
    thousandths = [_thousandths(need.probability) for need in needs]
    integers = [
        *(codes.setdefault(name, len(codes)) for name in names),
        *_lengths_and_gaps([(token.start, token.end) for token in tokens]),
        *(token.starts_sentence for token in tokens),
        *(mention.start for mention in mentions),
        *(mention.end - mention.start for mention in mentions),
        *(0 if mention.antecedent is None else mention.antecedent + 1 for mention in mentions),
        *(len(chain.mentions) for chain in chains),
        *need_ends,
        *_lengths_and_gaps(list(sentences)),
        *thousandths,
    ]
    floats = [mention.confidence for mention in mentions]
    floats += [need.probability for need, stored in zip(needs, thousandths, strict=True) if not stored]
    parts = (floats, resolution.tokens, mentions, chains, resolution.needs, sentences)
    counts = [None if part is None else len(part) for part in parts]
    header = json.dumps([*counts, *islice(codes, len(_COMMON_NAMES), None)], separators=(",", ":"))
    return zlib.compress(header.encode() + b"\n" + _to_planes("d", floats) + _to_planes("i", integers))


def unpack(packed: bytes) -> Resolution | None:
    """Undo `pack`. Returns None if the bytes are damaged, which zlib's checksum shows."""
    try:
        header, _, body = zlib.decompress(packed).partition(b"\n")
    except zlib.error:
        return None
    float_count, token_count, mention_count, chain_count, need_count, sentence_count, *others = json.loads(header)
    names: list[Any] = [*_COMMON_NAMES, *others]
    float_bytes = 8 * float_count
    floats, integers = iter(_from_planes("d", body[:float_bytes])), iter(_from_planes("i", body[float_bytes:]))

    def take(count: int | None) -> list[int]:
        return list(islice(integers, count or 0))

    tags, labels, chain_kinds, need_kinds = (
        [names[code] for code in take(count)] for count in (token_count, mention_count, chain_count, need_count)
    )
    token_starts, token_ends = _starts_and_ends(take(token_count), take(token_count))
    tokens = tuple(map(Token, token_starts, token_ends, tags, map(bool, take(token_count))))
    starts, lengths = take(mention_count), take(mention_count)
    antecedents = [code - 1 if code else None for code in take(mention_count)]
    mentions = map(Mention, starts, map(add, starts, lengths), antecedents, floats, labels)
    sizes = take(chain_count)
    chains = tuple(Chain(tuple(islice(mentions, size)), kind) for size, kind in zip(sizes, chain_kinds, strict=True))
    need_ends = [take(2) for _ in need_kinds]
    sentences = list(zip(*_starts_and_ends(take(sentence_count), take(sentence_count)), strict=True))
    probabilities = [stored / 1000 if stored else next(floats) for stored in take(need_count)]
    needs = tuple(
        Need(*sentences[own], *sentences[other], probability, kind)
        for (own, other), probability, kind in zip(need_ends, probabilities, need_kinds, strict=True)
    )
    return Resolution(chains, None if token_count is None else tokens, None if need_count is None else needs)


def _thousandths(probability: float) -> int:
    """Return a probability of three decimals, as our models' needs have, in thousandths. Any other gives 0."""
    whole = round(probability * 1000) if 0 < probability <= 1 else 0
    return whole if whole / 1000 == probability else 0


def _lengths_and_gaps(spans: Sequence[Span]) -> list[int]:
    """Return the spans' lengths, and then how far each starts after the end of the one before."""
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    return [*map(sub, ends, starts), *map(sub, starts, [0, *ends])]


def _starts_and_ends(lengths: Sequence[int], gaps: Sequence[int]) -> tuple[list[int], list[int]]:
    ends = list(accumulate(map(add, lengths, gaps)))
    return list(map(sub, ends, lengths)), ends


def _to_planes(code: str, numbers: Sequence[float]) -> bytes:
    """Write the first byte of every number, then the second of every number, and so on."""
    data, width = struct.pack(f"<{len(numbers)}{code}", *numbers), struct.calcsize(f"<{code}")
    return b"".join(data[place::width] for place in range(width))


def _from_planes(code: str, planes: bytes) -> tuple[Any, ...]:
    width, data = struct.calcsize(f"<{code}"), bytearray(len(planes))
    count = len(planes) // width
    for place in range(width):
        data[place::width] = planes[place * count : (place + 1) * count]
    return struct.unpack(f"<{count}{code}", data)
