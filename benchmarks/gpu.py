"""Check CUDA's results against the CPU's, and measure its speed. It downloads nothing.

    python benchmarks/gpu.py [ANSWERS]

`small` has its own weights. `base` and `large` get random weights of their shape over `small`'s word pieces, which
cost the same; their links mean nothing, so their word vectors are compared instead of their edits.
"""

import argparse
import json
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import torch
from measure import measure, read_answers, write_answers

from decontext import Decontextualizer
from decontext.model_folder.folder import find_model
from decontext.model_folder.manifest import write_manifest
from decontext.networks.encoders.bert import Bert
from decontext.networks.encoders.transformer import TransformerEncoder
from decontext.networks.runtime.prepare import computing_in
from decontext.networks.span_ranking.model import SpanModel
from decontext.resolvers.bert_coref.resolver import BertResolver
from decontext.resolvers.registry import load_resolver
from decontext.resolvers.stored import load_folder, read_manifest
from decontext.settings import Settings

SAMPLE = Path(__file__).parents[1] / "decontext/sample/train.jsonl"
SHAPES = {"base": (10, 768), "large": (20, 1024)}  # layers and width
COMPARED = 300  # answers, since the CPU reads them too


def save_random_model(size: str, folder: Path) -> str:
    home = find_model("bert-coref", "small")
    small, manifest = load_folder(home, read_manifest(home)).model, read_manifest(home)
    layers, width = SHAPES[size]
    shape = {"num_hidden_layers": layers, "hidden_size": width, "intermediate_size": 4 * width}
    transformer = Bert(manifest.transformer | shape | {"num_attention_heads": width // 64})
    for name, weight in transformer.named_parameters():
        if "LayerNorm" not in name:
            torch.nn.init.normal_(weight, std=0.02)
    encoder = TransformerEncoder(transformer, replace(manifest.encoder, case_features=False))
    model = SpanModel(encoder, small.tokenizer, small.special, replace(manifest.ranker, antecedents=30))
    model.add_needs_head()
    folder.mkdir()
    write_manifest(folder, BertResolver(model).save(folder))
    return str(folder)


def edit_agreement(texts: list[str]) -> str:
    def edits(device: str, full_precision: bool) -> set[tuple]:
        results = Decontextualizer(model="small", device=device, full_precision=full_precision).pipe(texts)
        return {(number, edit.start, edit.text) for number, result in enumerate(results) for edit in result.edits}

    wanted, found = edits("cpu", True), edits("cuda", False)
    return f"{len(wanted & found)} of {len(wanted | found)} edits are the same"


@torch.inference_mode()
def vector_error(on_gpu: BertResolver, model: str) -> str:
    on_cpu = load_resolver(Settings(model=model, full_precision=True), "cpu").resolver.model
    with computing_in(on_gpu.precision, on_gpu.model.device):
        found = on_gpu.model.encoder(on_gpu.model.sample()).float().cpu()
    wanted = on_cpu.encoder(on_cpu.sample())
    return f"word vectors differ by {(found - wanted).norm() / wanted.norm():.1e}"


def network_speed(resolver: BertResolver, texts: list[str]) -> float:
    """Words per second of the process that holds the model, on texts that are already cut into pieces."""
    pieced = list(map(resolver.stages.encode, texts))
    resolver.predict(pieced[:200])
    started = time.perf_counter()
    resolver.predict(pieced)
    return sum(len(text.split()) for text in texts) / (time.perf_counter() - started)


def main(answers: Path, count: int, models: list[str]) -> None:
    # Numbered, since a run resolves a repeated text only once.
    texts = [f"{text} ({number})" for number, text in enumerate(islice(cycle(read_answers(answers)), count))]
    words = sum(len(text.split()) for text in texts)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, {count:,} answers, {words:,} words\n")
    print("| Model | Against the CPU in float32 | Network, words per second | Whole run, seconds | Words per second |")
    print("|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        source = write_answers(Path(scratch, "answers.jsonl"), texts)
        for size in models:
            model = size if size == "small" else save_random_model(size, Path(scratch, size))
            resolver = load_resolver(Settings(model=model), "cuda").resolver
            check = edit_agreement(texts[:COMPARED]) if size == "small" else vector_error(resolver, model)
            network = network_speed(resolver, texts[:3000])
            out = Path(scratch, f"{size}-run")
            seconds = measure(
                ["-m", "decontext", "run", source, "--model", model, "--out", out, "--device", "cuda"]
            ).seconds
            assert json.loads((out / "decontext.json").read_text())["statistics"]["rows_failed"] == 0
            print(f"| `{size}` | {check} | {network:,.0f} | {seconds:.1f} | {words / seconds:,.0f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("answers", type=Path, nargs="?", default=SAMPLE, help="JSON Lines with an `answer` field")
    parser.add_argument("--count", type=int, default=20_000, help="how many answers; the file is repeated as needed")
    parser.add_argument("--models", nargs="*", default=["small", *SHAPES], choices=["small", *SHAPES])
    main(**vars(parser.parse_args()))
