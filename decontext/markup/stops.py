"""Finds where sentences end in running English prose. Paragraphs, lists and code are the business of `sentences`."""

import re
from collections.abc import Iterator

MASK = "Ẋ"  # stands for each character of code, a formula or a URL, which thus reads as a capitalised word

# These are followed by what they belong to, so they end no sentence.
_LEADING = frozenset(
    "mr mrs ms mx dr prof st mt messrs rev hon capt lt sgt gov sen v vs e.g eg i.e ie cf viz approx incl excl esp "
    "resp w.r.t wrt a.k.a aka p.s ps n.b".split()
)
# These end a sentence only before a word that commonly opens one. So do initials and forms such as "a.m.".
_ABBREVIATIONS = frozenset(
    "al inc ltd llc corp co bros jr sr dept univ assn ave blvd rd fig figs eq eqs eqn vol vols ch chap sect pp pg "
    "ed eds ref refs thm phys lett proc cir supp ibid ca est misc avg temp tbsp tsp oz lb lbs ft sq "
    "hr hrs min mins max sec secs yr yrs govt intl jan feb apr jun jul aug sep sept oct nov dec".split()
)
_BEFORE_NUMBERS = frozenset("no nos nr art para p ex tab mar rs ver".split())
_OPENERS = frozenset(
    "A After All Also Although An And Another Any As At Because Before Both But By Do Don Each Even Finally For From "
    "He Her Here His How However I If In Instead It Its Just Let Many Maybe Most My No Not Note Now Of On Once One Or "
    "Otherwise Our Please See She Since So Some Such That The Their Then There Therefore These They This Those Though "
    "Thus To Try Unfortunately Use We What When Where Which While Who Why With Yes Yet You Your".split()
)

_STOP = re.compile(r"""(?<![.!?…])([.!?…]++)((?:["'”’»)\]*_]| ?\[\d{1,3}\](?! ?[a-z])){0,8}+)(\s*+)""")
_LAST_WORD = re.compile(r"[\w.'’]*\Z")
_NEXT_WORD = re.compile(r"""["'“‘(\[*_]{0,3}(\w*)(.?)""")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[^\W\d]")
_LIST_NUMBER = re.compile(r"(?:^\W{0,8}(?:(?:Step |Q|A)?\d{1,3}(?:\.\d{1,3}){0,4}|[a-zA-Z]|[ivxIVX]{2,4})|: 1)\Z")
_ENCLOSED = re.compile(r"""\([^()\n]{1,300}\)|“[^“”\n]{1,200}”|(?<![^\s(])"(?=\S)[^"\n]{1,200}(?<=\S)"(?!\w)""")
_REACH = 30  # characters to look either side of a stop, which keeps the scan linear


def sentence_ends(text: str) -> Iterator[int]:
    """Yield the offset after each sentence's stop and closing marks, except at the text's end."""
    enclosures = _ENCLOSED.finditer(text)  # a short aside or quotation is not cut
    enclosure, start = next(enclosures, None), 0
    for stop in _STOP.finditer(text):
        while enclosure and enclosure.end() <= stop.end(2):
            enclosure = next(enclosures, None)
        if stop.end() == len(text) or (enclosure and enclosure.start() < stop.start()):
            continue
        before = text[max(start, stop.start() - _REACH) : stop.start()]
        if _ends_sentence(text, stop, before):
            yield stop.end(2)
            start = stop.end()


def _ends_sentence(text: str, stop: re.Match[str], before: str) -> bool:
    mark, closers, space = stop.groups()
    word = _LAST_WORD.findall(before)[0]
    following, after = _NEXT_WORD.findall(text, stop.end(), stop.end() + _REACH)[0]
    if not before.strip() or text[stop.end()] in ",;:).":
        return False
    if mark == "." and not closers and not word.endswith(MASK):
        if word.lower() in _LEADING or _LIST_NUMBER.search(before):
            return False
        if word.lower() in _ABBREVIATIONS or _DOTTED.fullmatch(word):
            is_initial = len(following) == 1 and after == "."
            return bool(space) and following in _OPENERS and not is_initial
        if following[:1].isdigit() and word.lower() in _BEFORE_NUMBERS:
            return False
    if not space:
        return _lacks_only_a_space(word, following, after)
    if closers or word.lower() in ("etc", "yahoo") or mark not in (".", "?", "!"):
        return following[:1].isupper() or following[:1].isdigit() or (not following and mark == ".")
    # People skip capitals, so a plain stop is enough.
    return True


def _lacks_only_a_space(word: str, following: str, after: str) -> bool:
    """Tell "the end.Next we" from a name in code, such as "Data.Map" or "user.Save()"."""
    if after not in (" ", ",", "'", "’") or "." in word or not following:
        return False
    is_plain_word = len(word) > 1 and word.isalpha() and word.islower()
    return following in _OPENERS or (is_plain_word and following.isascii() and following.istitle())
