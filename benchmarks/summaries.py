"""Time `guided` beside transformers' plain fp32 summary by `summary_model`, on the same articles.

    python benchmarks/summaries.py DUMP [--articles 100] [--peer-articles 100]

Loading the models is not timed, and `guided` includes its checker. transformers takes half a minute an article on two
cores, so it can be given only the first few, on which `guided` is also timed one at a time.
"""

import argparse
import random
import resource
import time
from itertools import islice

from p3core.dumps import read_dump
from p3core.inference.pretrained import checkpoint, cores, device, quiet_transformers, torch_device
from p3core.records import Article
from tasks.common.methods import Methods
from tasks.common.settings import Settings
from warehouse.store import Warehouse


def seconds_each(summarize, texts, batch_size):
    started = time.perf_counter()
    for start in range(0, len(texts), batch_size):
        summarize(texts[start : start + batch_size])
    return (time.perf_counter() - started) / len(texts)


def plain_transformers(name):
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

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
    parser.add_argument("--articles", type=int, default=100)
    parser.add_argument("--peer-articles", type=int, default=100)
    arguments = parser.parse_args()
    records = islice(read_dump(arguments.dump), 5000)
    full = [record.text for record in records if isinstance(record, Article) and not record.is_excerpt]
    texts = random.Random(0).sample(full, arguments.articles)

    settings = Settings()
    methods, few = Methods(Warehouse(settings.warehouse), settings), texts[: arguments.peer_articles]
    guided, extractive = methods.summarizer("guided"), methods.summarizer("extractive")
    guided(texts[:1])
    guided.tools.entailment  # noqa: B018
    times = {
        "guided, in batches": seconds_each(guided, texts, guided.at_once),
        "guided, one at a time": seconds_each(guided, few, 1),
        "extractive": seconds_each(extractive, texts, extractive.batch_size),
    }
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    times["transformers fp32"] = seconds_each(plain_transformers(settings.summary_model), few, 1)
    print(f"{len(texts)} articles on {device()}, {cores()} cores. p3's peak memory: {megabytes:.0f} MB")
    for name, seconds in times.items():
        print(f"{name:24} {seconds:7.3f} s an article  {times['transformers fp32'] / seconds:5.1f}x")
