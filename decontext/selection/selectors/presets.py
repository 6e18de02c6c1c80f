"""Settings of the trained selectors: those that Rücklé et al. (2019) published, and smaller ones for a CPU."""

from dataclasses import dataclass, replace
from enum import StrEnum


class PresetName(StrEnum):
    """A set of presets, with one for each trained selector."""

    CPU = "cpu"
    PAPER = "paper"


@dataclass(frozen=True)
class Preset:
    """The sizes of a selector's network, and how it is trained."""

    size: int  # filters, or cells in each direction
    rate: float
    dropout: float
    margin: float = 0.1
    question_words: int = 50
    answer_words: int = 400
    sampled_negatives: int = 50
    mine_each_step: bool = True  # or else once per epoch, which encodes each answer once
    batch: int = 25
    epochs: int = 100
    patience: int = 10  # epochs without a better validation score


def _for_cpu(preset: Preset) -> Preset:
    return replace(preset, answer_words=200, mine_each_step=False, batch=16, epochs=15, patience=3)


PRESETS = {
    PresetName.PAPER: {
        "cnn": Preset(940, 6e-4, 0.4),
        "attentive-lstm": Preset(370, 5.1e-3, 0.45),
        "coala": Preset(850, 1e-4, 0.1),
    },
    PresetName.CPU: {
        "cnn": _for_cpu(Preset(400, 6e-4, 0.2)),
        "attentive-lstm": _for_cpu(Preset(96, 2e-3, 0.2)),
        "coala": _for_cpu(Preset(200, 1e-3, 0.1)),
    },
}
