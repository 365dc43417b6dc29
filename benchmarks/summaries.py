"""Time `guided` beside transformers' plain fp32 summary with the same checkpoint, on the same articles.

    python benchmarks/summaries.py DUMP [--articles 10]

Loading the models is not timed. Each article is timed alone, and `guided` also in its usual batches.
"""

import argparse
import random
import time
from itertools import islice

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from p3core.dumps import read_dump
from p3core.pretrained import checkpoint, cores, device, quiet_transformers, torch_device
from p3core.records import Article
from tasks.methods import summarizers
from tasks.settings import Settings
from warehouse.store import Warehouse


def seconds_each(summarize, texts, batch_size):
    started = time.perf_counter()
    for start in range(0, len(texts), batch_size):
        summarize(texts[start : start + batch_size])
    return (time.perf_counter() - started) / len(texts)


def plain_transformers(name):
    quiet_transformers()
    tokenizer = AutoTokenizer.from_pretrained(checkpoint(name))
    model = AutoModelForSeq2SeqLM.from_pretrained(checkpoint(name), dtype=torch.float32).to(torch_device())

    def summarize(texts):
        inputs = tokenizer(texts, truncation=True, max_length=1024, return_tensors="pt").to(model.device)
        return tokenizer.batch_decode(model.generate(**inputs), skip_special_tokens=True)

    return summarize


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump")
    parser.add_argument("--articles", type=int, default=10)
    arguments = parser.parse_args()
    records = islice(read_dump(arguments.dump), 5000)
    full = [record.text for record in records if isinstance(record, Article) and not record.is_excerpt]
    texts = random.Random(0).sample(full, arguments.articles)

    settings = Settings()
    guided = summarizers(Warehouse(settings.warehouse), settings)["guided"]
    guided(texts[:1])
    times = {
        "guided, one at a time": seconds_each(guided, texts, 1),
        "guided, in batches": seconds_each(guided, texts, guided.batch_size),
        "transformers fp32": seconds_each(plain_transformers(settings.summary_model), texts, 1),
    }
    print(f"{len(texts)} articles on {device()}, {cores()} cores")
    for name, seconds in times.items():
        print(f"{name:24} {seconds:6.2f} s an article  {times['transformers fp32'] / seconds:5.1f}x")
