"""Derive the rewriter's list of words that are mostly written in small letters from RoBERTa's vocabulary.

    python scripts/build_common_words.py

The vocabulary (FacebookAI/roberta-base, MIT licence) numbers its word pieces by falling frequency in web text. So
"filter" comes before "Filter", and "Paris" before "paris".
"""

import json
import re
from pathlib import Path

from huggingface_hub import hf_hub_download

from decontext.rewriting.analysis.headings import COMMON_WORDS

SPACE = "Ġ"  # opens a piece that starts a word


def main() -> None:
    ranks = json.loads(Path(hf_hub_download("FacebookAI/roberta-base", "vocab.json")).read_text(encoding="utf-8"))
    words = [piece[1:] for piece in ranks if re.fullmatch(f"{SPACE}[a-z]{{3,}}", piece)]
    common = [word for word in words if ranks[SPACE + word] < ranks.get(SPACE + word.title(), len(ranks))]
    COMMON_WORDS.write_text("\n".join(sorted(common)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
