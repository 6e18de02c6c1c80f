"""The model card."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from decontext.model_folder.folder import SCORES
from decontext.networks.settings import RankerSettings
from decontext.resolvers.stored import read_manifest
from decontext.support.display import markdown_text
from decontext.training.recipe import RECIPE, CorpusSettings, Recipe, read_recipe

Scores = Mapping[str, float | None]

_COLUMNS = {
    "edit_f1": "Edit F1",
    "default_precision": "Default precision",
    "default_recall": "Default recall",
    "noun_phrase_precision": "Noun-phrase precision",
    "leaning_f1": "Leaning F1",
    "conll_f1": "CoNLL F1",
    "tag_accuracy": "Tags right",
    "trigger_f1": "Trigger F1",
    "avg_f": "Event AVG-F",
    "gap_f1": "GAP F1",
    "winogender_accuracy": "Winogender",
}

PARSER_DIFFERENCES = """\
- Mentions come from a dependency parse, not from constituents. Speakers are detected from quotation marks alone.
- Gender and animacy come from WordNet and the US Census's first names.
- A mention's candidates are those of the last three sentences, and earlier ones that share a word with it.
"""
_LIMITS = "It reads English only. It knows the conventions of the corpora above, and scores on other text will differ."


def model_card(
    name: str,
    recipe: Recipe,
    min_confidence: Mapping[str, float],
    scores: Mapping[str, Scores],
    *,
    earlier_data: Sequence[str] = (),
    licence: str | None = None,
) -> str:
    """Return a model's README. `scores` maps the name of a corpus split to its figures.

    `earlier_data` has a line for each corpus behind the model that training started from.
    """
    front = {"language": "en", "tags": ["coreference-resolution", "decontext"]}
    front |= {"base_model": encoder} if (encoder := recipe.pretrained_encoder()) else {}
    parts = [
        f"---\n{yaml.safe_dump(front | ({'license': licence} if licence else {}), sort_keys=False)}---",
        f"# {recipe.resolver}: {markdown_text(name)}",
        markdown_text(recipe.description or "A coreference model for decontext."),
        recipe.foundation() + "`recipe.toml` holds every setting.",
        "## Training data",
        "\n".join(map(corpus_line, recipe.corpora)),
    ]
    if earlier_data:
        parts += ["Training went on from an earlier model, which had learned from:", "\n".join(earlier_data)]
    if scores:
        shown = [key for key in _COLUMNS if any(figures.get(key) is not None for figures in scores.values())]
        rows = [["Data", *(_COLUMNS[key] for key in shown)], ["---", *["--:"] * len(shown)]]
        for split, figures in scores.items():
            rows.append(
                [
                    markdown_text(split),
                    *("" if figures.get(key) is None else f"{figures[key]:.1f}" for key in shown),
                ]
            )
        thresholds = ", ".join(f"{value} for {kind.replace('_', ' ')}s" for kind, value in min_confidence.items())
        parts += [
            "## Scores",
            "\n".join(f"| {' | '.join(row)} |" for row in rows),
            f"As `decontext score` gives them, in percent. The default minimum confidence is {thresholds}.",
        ]
    differences = recipe.differences().strip()
    return "\n\n".join([*parts, "## How it differs from the original", differences, "## Limits", _LIMITS]) + "\n"


def bundled_card(folder: Path) -> str:
    """Return the card of a bundled model, from the recipes, manifest and scores in its folder."""
    scores = json.loads((folder / SCORES).read_text(encoding="utf-8"))
    earlier = [corpus for path in sorted(folder.glob("*-stage.toml")) for corpus in read_recipe(path).corpora]
    return model_card(
        folder.name,
        read_recipe(folder / RECIPE),
        read_manifest(folder).min_confidence,
        {split: figures for split, figures in scores.items() if split != "curve"},
        earlier_data=list(map(corpus_line, earlier)),
        licence="cc-by-sa-4.0",
    )


def span_differences(ranker: RankerSettings) -> str:
    """List how our span stages differ from the papers'."""
    return (
        "- Candidate spans lie within one sentence and are scored in factorised form. "
        "Crossing spans are not filtered.\n"
        f"- Span vectors have {ranker.span_size} dimensions. "
        "Pairs have string-match features, and none for speaker or genre.\n"
        f"- It keeps {ranker.spans_per_word} spans per word and {ranker.antecedents} antecedents per span, "
        f"with inference of order {ranker.order}.\n"
        "- Losses on mentions, coarse scores and Penn tags stand beside the antecedent loss.\n"
    )


def word_vectors_note(glove: str | None, context: str | None = None) -> str:
    vectors = markdown_text(Path(glove).name) if glove else "the bundled word pieces"
    return f"Word vectors come from {vectors}" + (f", beside a frozen {markdown_text(context)}. " if context else ". ")


def listed_data(card: Path) -> list[str]:
    """Return the corpora that a model's card lists, those of the models before it included."""
    text = card.read_text(encoding="utf-8-sig") if card.is_file() else ""
    section = text.partition("## Training data")[2].partition("\n## ")[0]
    return [line for line in section.splitlines() if line.startswith("- ")] or ["- data that it does not list"]


def corpus_line(corpus: CorpusSettings) -> str:
    notes = [corpus.credit] if corpus.credit else []
    if corpus.densest < 1:
        notes.append(f"the {corpus.densest:.0%} of its documents that are richest in pronouns")
    if corpus.share != 1:
        notes.append(f"{corpus.share:.0%} of it in each epoch, drawn at random")
    if corpus.titled:
        notes.append(f"{corpus.titled:.0%} of its documents under their title")
    if corpus.swapped:
        notes.append(f"{corpus.swapped:.0%} of its documents with their genders swapped")
    if corpus.ignore:
        ignored = ("entity chains" if name == "chains" else name.replace("_", " ") for name in corpus.ignore)
        notes.append(f"without its {' or '.join(ignored)}")
    if corpus.skip_genres:
        notes.append(f"without the genres {', '.join(corpus.skip_genres)}")
    return f"- {markdown_text(corpus.name)}" + (f": {markdown_text('; '.join(notes))}." if notes else "")
