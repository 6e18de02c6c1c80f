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

    from decontext.engine import Engine, Item, Prepared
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

    open_item, tokenise = timed("Markup", engine.steps.open), timed("Tokenising", resolver.stages.encode)
    resolver.model.encoder.forward = timed("Encoder", resolver.model.encoder.forward)
    predict = timed("Spans, tags and needs", engine.predict)
    rewrite = timed("Rewriting", lambda prepared, found: engine.finish(prepared, found).rewrite(engine.rules))
    for text in texts:
        item = open_item(Item(text))
        prepared = Prepared(item, list(map(tokenise, item.readings)))
        rewrite(prepared, predict(prepared.inputs))
    seconds["Spans, tags and needs"] -= seconds["Encoder"]
    return seconds
