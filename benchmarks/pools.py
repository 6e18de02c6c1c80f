"""The CPU time and memory that pools take, for questions made up from the word pairs of real ones.

    python benchmarks/pools.py answers.jsonl.gz --questions 500000 --filled 5000

The index always holds every question. With --filled, only some get a pool, and the time for all is extrapolated.
"""

import argparse
import gzip
import json
import random
import resource
import time
from collections import defaultdict
from itertools import pairwise

from decontext.selection.pools import Pool, PoolFiller, text_hash


def made_up(real: list[str], count: int) -> list[str]:
    """Return distinct questions of 4 to 25 words, in which each word follows the last as it does in a real one."""
    followers = defaultdict(list)
    for question in real:
        for word, follower in pairwise(["", *question.split(), ""]):
            followers[word].append(follower)
    generator = random.Random(0)
    questions: dict[str, None] = {}
    while len(questions) < count:
        words = [generator.choice(followers[""])]
        while len(words) < 25 and (word := generator.choice(followers[words[-1]])):
            words.append(word)
        if len(words) >= 4:
            questions[" ".join(words)] = None
    return list(questions)


def main(answers: str, questions: int, filled: int | None) -> None:
    with gzip.open(answers, "rt", encoding="utf-8") as file:
        real = list(dict.fromkeys(filter(None, (json.loads(line)["question"] for line in file))))
    pools = [Pool(str(number), text, [f"a{number}"], []) for number, text in enumerate(made_up(real, questions))]
    started = time.process_time()
    filler = PoolFiller(pools, {key: text_hash(key) for pool in pools for key in pool.answer_ids}, size=100)
    filler.fill(pools[0])
    indexed = time.process_time()
    sample = pools[:: questions // (filled or questions)]
    for pool in sample:
        filler.fill(pool)
    each = (time.process_time() - indexed) / len(sample)
    print(f"Index: {indexed - started:.1f} s. Each of {len(sample):,} pools: {1000 * each:.2f} ms.")
    print(f"All {questions:,}: {(indexed - started + each * questions) / 60:.1f} minutes.")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB (as Linux counts it).")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", help="gzipped JSON Lines with a field `question`")
    parser.add_argument("--questions", type=int, default=500_000)
    parser.add_argument("--filled", type=int, help="how many questions get a pool; by default all")
    main(**vars(parser.parse_args()))
