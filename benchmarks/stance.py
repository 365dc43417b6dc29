"""Time the default stance model beside RoBERTa-base in transformers, on the same full articles.

    python benchmarks/stance.py DUMP [--articles 3000]

Loading is not timed. RoBERTa reads only the first 512 tokens of the first 24 articles, in fp32 and batches of 8.
Its head is untrained, which does not change its speed.
"""

import argparse
import time
from itertools import islice

import torch

from p3core.dumps import read_dump
from p3core.pretrained import cores, torch_device
from p3core.records import Article
from p3core.stance.model import load_stance
from p3core.stance.transformer import open_classifier
from tasks.models import current_model
from tasks.settings import Settings
from warehouse.store import Warehouse


def rate(read, texts):
    read(texts[:2])
    started = time.perf_counter()
    read(texts)
    return len(texts) / (time.perf_counter() - started)


def roberta():
    network, tokenizer, _ = open_classifier("FacebookAI/roberta-base")
    network.to(torch_device())

    @torch.inference_mode()
    def read(texts):
        for start in range(0, len(texts), 8):
            inputs = tokenizer(texts[start : start + 8], truncation=True, max_length=512, padding=True)
            network(**inputs.convert_to_tensors("pt").to(torch_device())).logits.cpu()

    return read


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump")
    parser.add_argument("--articles", type=int, default=3000)
    arguments = parser.parse_args()
    full = (each.text for each in read_dump(arguments.dump) if isinstance(each, Article) and not each.is_excerpt)
    texts = list(islice(filter(None, full), arguments.articles))
    own = rate(load_stance(current_model(Warehouse(Settings().warehouse), "stance")).probabilities, texts)
    peer = rate(roberta(), texts[:24])
    print(f"{cores()} cores: p3 {own:,.0f} articles a second, RoBERTa-base {peer:.1f}, {own / peer:,.0f}x")
