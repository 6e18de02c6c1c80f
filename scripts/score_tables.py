"""Write the score tables of README.md and docs/resolvers.md from the bundled models' `scores.json`.

Each table stands between two comments that name it. A test fails while a page differs from what this would write.
"""

import json
import re
from pathlib import Path

from decontext.model_folder.folder import SCORES
from decontext.support.locations import BUNDLED

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "docs/resolvers.md"]

HEADLINE = {
    "Edit F1 on answers": ("cqa.test", "edit_f1"),
    "Default run: precision": ("cqa.test", "default_precision"),
    "Default run: recall": ("cqa.test", "default_recall"),
    "OntoGUM CoNLL F1": ("ontogum.test", "conll_f1"),
    "GAP F1": ("gap.test", "gap_f1"),
}
_EDITS = {"edit_f1": "Edit F1", "default_precision": "Default precision", "default_recall": "Default recall"}
SECTIONS = {
    ("Answers", "cqa.test"): _EDITS
    | {
        "default_calibration_error": "Default calibration error",
        "noun_phrase_precision": "Noun-phrase precision",
        "conll_f1": "CoNLL F1",
        "lea_f1": "LEA",
        "arcs_f1": "ARCS",
    },
    ("Answers under their titles", "cqa.test under its titles"): _EDITS
    | {
        "title_recall": "Pronouns for the title that are mended",
        "leaning_f1": "F1 on which sentences lean",
    },
    ("Their chunks", "cqa.test under its titles"): {
        "stand_alone_1": "Stand-alone rate, single sentences",
        "index_size_1": "Its index size",
        "stand_alone_50": "Stand-alone rate, 50 words",
        "index_size_50": "Its index size",
        "stand_alone_100": "Stand-alone rate, 100 words",
        "index_size_100": "Its index size",
    },
    ("OntoGUM", "ontogum.test"): _EDITS | {"conll_f1": "CoNLL F1"},
    ("GAP", "gap.test"): {"gap_f1": "F1", "gap_masculine_f1": "Masculine", "gap_feminine_f1": "Feminine"},
    ("Winogender", "winogender.test"): {
        "winogender_accuracy": "Accuracy",
        "winogender_gap": "Masculine less feminine",
        "winogender_flips": "Answers that change with gender",
    },
}


def read_scores() -> dict[str, dict]:
    """Return each bundled model's scores under its name, the best first."""
    models = {
        f"{path.parts[-3]} `{path.parts[-2]}`".removesuffix(" `default`"): json.loads(path.read_text(encoding="utf-8"))
        for path in BUNDLED.glob(f"*/*/{SCORES}")
    }
    return dict(sorted(models.items(), key=lambda item: -item[1]["cqa.test"]["edit_f1"]))


def cell(scores: dict, split: str, key: str) -> str:
    value = scores.get(split, {}).get(key)
    return "" if value is None else format(value, ".2f" if key.startswith("index_size") else ".1f")


def table(heading: list[str], rows: list[list[str]]) -> str:
    lines = [heading, ["---", *["--:"] * (len(heading) - 1)], *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def tables() -> dict[str, str]:
    models = read_scores()
    headline = [[name, *(cell(scores, *place) for place in HEADLINE.values())] for name, scores in models.items()]
    rows = []
    for (title, split), names in SECTIONS.items():
        rows.append([f"**{title}**", *[""] * len(models)])
        rows += [[name, *(cell(scores, split, key) for scores in models.values())] for key, name in names.items()]
    return {"headline": table(["Resolver", *HEADLINE], headline), "scores": table(["", *models], rows)}


def with_tables(page: str) -> str:
    made = tables()
    marked = r"(<!-- table: (\w+) -->\n).*?(<!-- end of table -->)"
    return re.sub(marked, lambda match: f"{match[1]}{made[match[2]]}\n{match[3]}", page, flags=re.DOTALL)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(with_tables(path.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
