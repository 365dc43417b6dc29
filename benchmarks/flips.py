"""Time `reframe`, checker included, beside transformers writing as many candidates with the same model.

    python benchmarks/flips.py DUMP [--headlines 30] [--peer-headlines 5]

Loading the models is not timed.
"""

import argparse
import random
import time
from itertools import islice
from resource import RUSAGE_SELF, getrusage

from peft import PeftModel
from transformers import AutoTokenizer

import p3
from p3core.cards import STARTERS, Model
from p3core.decoder.graph import open_network
from p3core.dumps import read_dump
from p3core.flip.page import prompt
from p3core.flip.reframe import EDITS
from p3core.pretrained import checkpoint, cores
from p3core.records import Article


def by_transformers():
    """It samples the candidates in one batch, and has no checker to run."""
    base = Model.at(STARTERS / "flipper").card.settings["base"]
    model = PeftModel.from_pretrained(open_network(base, "float32"), STARTERS / "flipper").merge_and_unload().eval()
    tokenizer = AutoTokenizer.from_pretrained(checkpoint(base))

    def flip(headlines, to):
        for headline in headlines:
            inputs = tokenizer(prompt(headline, to), return_tensors="pt")
            sampling = {"do_sample": True, "temperature": 0.7, "num_return_sequences": EDITS}
            model.generate(**inputs, **sampling, max_new_tokens=inputs.input_ids.shape[1])

    return flip


def seconds_each(flip, headlines):
    started = time.perf_counter()
    for place, headline in enumerate(headlines):
        flip([headline], ("left", "right")[place % 2])
    return (time.perf_counter() - started) / len(headlines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump")
    parser.add_argument("--headlines", type=int, default=30)
    parser.add_argument("--peer-headlines", type=int, default=5)
    arguments = parser.parse_args()
    found = [each.headline for each in islice(read_dump(arguments.dump), 5000) if isinstance(each, Article)]
    headlines = random.Random(0).sample(list(filter(None, found)), arguments.headlines)
    p3.flip(["Senate passes gun safety bill"], "right")
    some = headlines[: arguments.peer_headlines]
    own, alike = seconds_each(p3.flip, headlines), seconds_each(p3.flip, some)
    print(
        f"On {cores()} cores, reframe takes {own:.1f} s a headline, in {getrusage(RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB"
    )
    peer = seconds_each(by_transformers(), some)
    print(f"On the first {len(some)}: reframe {alike:.1f} s, transformers {peer:.1f} s, {peer / alike:.1f}x")
