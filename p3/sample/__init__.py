"""`p3 run --sample`: a first run, on invented news."""

import textwrap
from pathlib import Path

from p3.pipeline import Pipeline

NEWS = Path(__file__).with_name("news.jsonl")
WAREHOUSE = "p3-sample-warehouse"
MAX_FLIPS = 10  # a flip takes seconds and a first run should be short, but most headlines are declined


def show_first_result(pipeline: Pipeline) -> None:
    """It needs only small models, so it comes before the large downloads."""
    import json

    article = json.loads(NEWS.read_text("utf-8").splitlines()[0])
    (answer,) = pipeline.summarize([article["text"]])
    print(f"p3's summary of “{article['headline']}”, an invented article of {len(article['text'].split())} words:")
    print(textwrap.indent(textwrap.fill(answer["summary"], 100), "  "), end="\n\n", flush=True)
