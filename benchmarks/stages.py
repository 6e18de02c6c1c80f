"""Where a bert-coref model spends its time, with a process on each core as in a run."""

import multiprocessing
import time
from collections import Counter
from collections.abc import Callable, Sequence


def time_stages(model: str, texts: Sequence[str], cores: int) -> Counter[str]:
    """Seconds of one core for each stage, in their order."""
    with multiprocessing.get_context("spawn").Pool(cores) as pool:
        return sum(pool.starmap(_time_share, [(model, texts[core::cores]) for core in range(cores)]), Counter())


def _time_share(model: str, texts: Sequence[str]) -> Counter[str]:
    import torch

    from decontext.engine import Engine, ResolvedText
    from decontext.markup.parse import parse
    from decontext.networks.inputs.windows import split_pieces
    from decontext.settings import Settings

    torch.set_num_threads(1)
    engine, seconds = Engine(Settings(model=model), "cpu"), Counter()
    resolver = engine.loaded.resolver

    def timed(stage: str, function: Callable) -> Callable:
        seconds[stage] = 0

        def call(*arguments: object) -> object:
            started = time.perf_counter()
            result = function(*arguments)
            seconds[stage] += time.perf_counter() - started
            return result

        return call

    read, tokenise = timed("Markup", parse), timed("Tokenising", split_pieces)
    resolver.model.encoder.forward = timed("Encoder", resolver.model.encoder.forward)
    find = timed("Spans and tags", resolver.find)
    rewrite = timed(
        "Rewriting", lambda view, found, words: ResolvedText(view, found.resolution(words)).rewrite(engine.rules)
    )
    for text in texts:
        view = read(text, None)
        pieced = tokenise(view.prose(), resolver.model.tokenizer)
        rewrite(view, *find([pieced]), pieced.words)
    seconds["Spans and tags"] -= seconds["Encoder"]
    return seconds
