"""Draw docs/precision-recall.png from the bundled models' scores."""

import json
from pathlib import Path

from matplotlib.figure import Figure

from decontext.model_folder.folder import SCORES
from decontext.support.locations import BUNDLED

figure = Figure(figsize=(7, 4.4), layout="constrained")
axes = figure.subplots()
models = {path.parent: json.loads(path.read_text()) for path in BUNDLED.glob(f"*/*/{SCORES}")}
for folder, scores in sorted(models.items(), key=lambda item: -item[1]["cqa.test"]["edit_f1"]):
    precisions, recalls = zip(*scores["curve"].values(), strict=True)
    (line,) = axes.plot(recalls, precisions, label=f"{folder.parent.name} {folder.name}".removesuffix(" default"))
    default = scores["cqa.test"]
    axes.plot(default["default_recall"], default["default_precision"], "o", color=line.get_color())
axes.set(xlabel="Recall (%)", ylabel="Precision (%)", xlim=(0, 80), ylim=(45, 100))
axes.set_title("Pronoun edits as --min-confidence falls. Dots are the defaults.", fontsize=11)
axes.grid(alpha=0.3)
axes.legend(loc="lower left")
figure.savefig(Path(__file__).parents[1] / "docs/precision-recall.png", dpi=110)
