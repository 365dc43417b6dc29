"""`p3 ingest --dry-run`: the real steps, on a copy of the warehouse that is then thrown away."""

from p3.overview import report_unrated, rows_read
from p3.terminal import plain, print_json, say
from p3core.dumps import Detected
from tasks.collect.ingest import Dumps, take_in
from tasks.common.settings import Settings
from tasks.corpus.arrange import arrange_articles
from warehouse.runs import Run
from warehouse.store import Warehouse

_ARTICLES = """
    SELECT a.* EXCLUDE (run_id), event_id, title AS event_title
    FROM (SELECT unnest($1::VARCHAR[]) AS article_id, generate_subscripts($1::VARCHAR[], 1) AS place)
    JOIN articles a USING (article_id)
    LEFT JOIN (SELECT article_id, arg_max(event_id, commit_order) AS event_id FROM stored_event_articles
               WHERE is_withdrawn IS NOT TRUE GROUP BY 1) USING (article_id)
    LEFT JOIN events USING (event_id) ORDER BY place"""


def show_ingest(settings: Settings, dumps: Dumps, as_json: bool) -> None:
    def tell(line: str) -> None:
        (say if as_json else print)(plain(line))

    def show_layout(detected: Detected) -> None:
        columns = ", ".join(f"{field}={column}" for field, column in detected.columns.items())
        tell(f"{detected.origin}: layout {detected.layout}; columns {columns}")

    with Warehouse(settings.warehouse).scratch_copy() as warehouse:
        run = Run(warehouse)
        intake = take_in(run, settings, dumps.read(show_layout))
        if as_json:
            arrange_articles(run, settings)
            for chunk in warehouse.chunks(_ARTICLES, list(intake.article_ids)):
                for article in chunk:
                    print_json(article)
        tell(f"{rows_read(intake.counts)}. This was a dry run, so nothing is stored.")
        report_unrated(warehouse)
