"""Time `reframe`, checker included, beside transformers writing as many candidates with the same model.

    python benchmarks/flips.py DUMP [--headlines 20] [--peer-headlines 4]

Loading the models is not timed. A headline that `reframe` declines without writing counts for neither.
"""

import argparse
import random
import resource
import time
from itertools import cycle, islice

import p3
from p3core.dumps import read_dump
from p3core.flip.checked import NO_FRAMING
from p3core.flip.reframe import Reframe
from p3core.flip.writer import prompt
from p3core.inference.pretrained import checkpoint, cores
from p3core.records import Article
from p3core.training.cards import STARTERS, Model


def by_p3(headline, to):
    return p3.flip([headline], to)[0]["reason"]


def by_transformers():
    from peft import PeftModel
    from transformers import AutoTokenizer

    from p3core.inference.decoder.graph import open_network

    base = Model.at(STARTERS / "flipper").card.settings["base"]
    model = PeftModel.from_pretrained(open_network(base, "float32"), STARTERS / "flipper").merge_and_unload().eval()
    tokenizer = AutoTokenizer.from_pretrained(checkpoint(base))
    beams = {"num_beams": Reframe.n_drafts, "length_penalty": 0.0, "num_return_sequences": Reframe.n_drafts}
    return lambda headline, to: model.generate(
        **tokenizer(prompt(headline, to), return_tensors="pt"), **beams, max_new_tokens=48
    )


def timed(flip, request):
    started = time.perf_counter()
    return flip(*request), time.perf_counter() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump")
    parser.add_argument("--headlines", type=int, default=20)
    parser.add_argument("--peer-headlines", type=int, default=4)
    arguments = parser.parse_args()
    found = [each.headline for each in islice(read_dump(arguments.dump), 5000) if isinstance(each, Article)]
    headlines = random.Random(0).sample(list(filter(None, found)), arguments.headlines)
    by_p3("Senate passes gun safety bill", "right")
    runs = {request: timed(by_p3, request) for request in zip(headlines, cycle(("left", "right")))}
    own = {request: seconds for request, (reason, seconds) in runs.items() if reason != NO_FRAMING}
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"On {cores()} cores: {sum(own.values()) / len(own):.1f} s a headline over {len(own)}, {gigabytes:.1f} GB")
    peer, shared = by_transformers(), list(own)[: arguments.peer_headlines]
    ours, theirs = sum(map(own.get, shared)), sum(timed(peer, request)[1] for request in shared)
    print(f"transformers: {theirs / len(shared):.1f} s a headline over {len(shared)}, {theirs / ours:.1f}x as long")
