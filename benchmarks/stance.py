"""Time the stance model and the small one, beside the same encoder in transformers, on the same full articles.

    python benchmarks/stance.py DUMP [--articles 40] [--peer-articles 12]

Loading is not timed. transformers reads the same windows in fp32, with the adapter merged in, and keeps every token.
"""

import argparse
import time
from itertools import islice

import torch

from p3core.dumps import read_dump
from p3core.inference.pretrained import cores
from p3core.records import Article
from p3core.stance.network import open_encoder
from p3core.stance.reading import StanceReader
from p3core.stance.slant import N_OUTPUTS
from p3core.training.cards import STARTERS, Model


def rate(read, texts):
    read(texts[:1])
    started = time.perf_counter()
    read(texts)
    return len(texts) / (time.perf_counter() - started)


def in_transformers(model):
    network = open_encoder(model.base, model.adapter)[0].merge_and_unload()
    network.set_attn_implementation("sdpa")

    @torch.inference_mode()
    def logits(inputs):
        return network(**{name: torch.from_numpy(values) for name, values in inputs.items()}).logits.numpy()

    return lambda texts: model.reader.read(list(map(model.reader.prose, texts)), logits, N_OUTPUTS, 1024)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump")
    parser.add_argument("--articles", type=int, default=40)
    parser.add_argument("--peer-articles", type=int, default=12)
    arguments = parser.parse_args()
    full = (each.text for each in read_dump(arguments.dump) if isinstance(each, Article) and not each.is_excerpt)
    texts = list(islice(filter(None, full), 3000))
    main, small = (StanceReader(Model.at(STARTERS / role)) for role in ("stance", "small"))
    print(f"{cores()} cores: the small model reads {rate(small, texts):,.0f} articles a second")
    print(f"The stance model reads {rate(main, texts[: arguments.articles]):.2f}")
    own, peer = (rate(read, texts[: arguments.peer_articles]) for read in (main, in_transformers(main.model)))
    print(f"On the first {arguments.peer_articles}: p3 {own:.2f}, transformers {peer:.2f}, {own / peer:.1f}x")
