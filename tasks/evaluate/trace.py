"""Find the sources of each summary's sentences, and have the judge read it. `summary_trust` shows the results."""

from functools import cache

from p3core.corpus.furniture import own_sentences
from p3core.inference.entailment import Entailment
from p3core.progress import progress
from p3core.sequences import in_batches
from p3core.stance.metrics import stance_kept
from p3core.stance.model import load_stance
from p3core.summarize.faithfulness import Faithfulness
from tasks.common.models import model_in_use
from tasks.common.settings import Settings
from tasks.corpus.articles import with_texts
from tasks.evaluate.scoring import as_stored, column, score_rows
from warehouse.runs import Run

_AT_ONCE = 200
_UNTRACED = """SELECT output_id, article_id, summary FROM summaries ANTI JOIN stored_summary_sentences USING (output_id)
               WHERE summary IS NOT NULL ORDER BY article_id, output_id"""


def trace_summaries(run: Run, settings: Settings) -> None:
    if not (todo := run.warehouse.rows(_UNTRACED)):
        return
    entailment = cache(lambda: Entailment(settings.entailment_model))
    judge = model_in_use(run.warehouse, settings, "judge")
    read = load_stance(judge)
    with progress("Tracing summaries", len(todo)) as advance:
        for some in in_batches(todo, _AT_ONCE):
            rows = with_texts(run.warehouse, some)
            traced = [
                {"output_id": row["output_id"], "position": position, **support._asdict()}
                for row in rows
                for position, support in enumerate(
                    Faithfulness(own_sentences(row["text"]), entailment).traced(row["summary"]), 1
                )
            ]
            kept = {"suc": stance_kept(read, column(rows, "text"), column(rows, "summary"))["suc"]}
            with run.batch() as batch:
                batch.add("summary_sentences", traced)
                batch.add_changed("scores", as_stored(list(score_rows(rows, kept, "judge", judge.model_id))))
            advance(len(rows))
            if run.is_out_of_time:
                break
