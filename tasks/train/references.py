"""The reference summaries that may teach, and those that an instruct model writes for articles that have none."""

from tasks.common.methods import Methods
from tasks.evaluate.scoring import stored_outputs
from tasks.generate.kinds import SUMMARIES, summary_jobs
from tasks.generate.outputs import generate
from warehouse.runs import Run
from warehouse.store import Row

# An article's own reference comes before its event's, which is of several articles, and that before one that p3 wrote.
BEST_REFERENCES = """(
    SELECT article_id,
           arg_min(summary, (source LIKE 'prompted%', source = 'event', source <> 'reference', source)) AS summary
    FROM reference_summaries
    WHERE source <> 'event' OR article_id NOT IN
          (SELECT article_id FROM event_articles JOIN events USING (event_id) WHERE NOT may_train)
    GROUP BY article_id)"""


def with_written_references(run: Run, methods: Methods, name: str, articles: list[Row]) -> tuple[str, list[Row]]:
    """Have the method write a reference for each article. Returns the references' source name, and the articles."""
    method, jobs = methods.summarizer(name), summary_jobs(articles)
    source = f"{method.kind}:{method.model_id}"
    generate(run, methods, SUMMARIES, name, jobs)
    outputs = stored_outputs(methods, SUMMARIES, name, jobs, articles)
    written = {row["article_id"]: row["output"] for row in outputs if row["output"] and not row["is_fallback"]}
    rows = [{"article_id": article_id, "source": source, "summary": text} for article_id, text in written.items()]
    with run.batch() as batch:
        batch.add_changed("reference_summaries", [row for row in rows if not row["article_id"].startswith("dump-")])
    return source, [
        row | {"references": row.get("references", {}) | {source: written[row["article_id"]]}}
        if row["article_id"] in written
        else row
        for row in articles
    ]
