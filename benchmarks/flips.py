"""Time `reframe`, gates included, beside transformers writing as many candidates with the same model.

    python benchmarks/flips.py DUMP [--headlines 200] [--peer-headlines 20]

Loading the models is not timed.
"""

import argparse
import random
import time
from itertools import islice

from peft import PeftModel
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import p3
from p3core.dumps import read_dump
from p3core.flip.reframe import CANDIDATES
from p3core.flip.teaching import prompt
from p3core.inference.pretrained import checkpoint, cores, quiet_transformers, torch_device
from p3core.records import Article
from p3core.training.cards import STARTERS, Model


def by_transformers():
    quiet_transformers()
    base = checkpoint(Model.at(STARTERS / "flipper").card.settings["base"])
    model = PeftModel.from_pretrained(AutoModelForSeq2SeqLM.from_pretrained(base), STARTERS / "flipper")
    model, tokenizer = model.merge_and_unload().to(torch_device()).eval(), AutoTokenizer.from_pretrained(base)

    def flip(headlines, to):
        inputs = tokenizer([prompt(headline, to) for headline in headlines], padding=True, return_tensors="pt")
        model.generate(**inputs.to(model.device), num_beams=CANDIDATES, num_return_sequences=CANDIDATES, max_length=64)

    return flip


def rate(flip, headlines):
    flip(["Senate passes gun safety bill"], "right")
    started = time.perf_counter()
    for start in range(0, len(headlines), 10):
        flip(headlines[start : start + 10], ("left", "right")[start // 10 % 2])
    return len(headlines) / (time.perf_counter() - started)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump")
    parser.add_argument("--headlines", type=int, default=200)
    parser.add_argument("--peer-headlines", type=int, default=20)
    arguments = parser.parse_args()
    found = [each.headline for each in islice(read_dump(arguments.dump), 5000) if isinstance(each, Article)]
    headlines = random.Random(0).sample(list(filter(None, found)), arguments.headlines)
    own, peer = rate(p3.flip, headlines), rate(by_transformers(), headlines[: arguments.peer_headlines])
    print(f"On {cores()} cores, headlines a second: reframe {own:.1f}, transformers {peer:.2f}, {own / peer:.1f}x")
