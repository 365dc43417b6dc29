"""Train the diffusion model on the warehouse's reference summaries."""

import logging

import numpy as np

from p3core.cards import Card, Model, save_fingerprints
from p3core.corpus.fingerprints import pooled
from p3core.diffusion.denoiser import Denoiser
from p3core.diffusion.settings import PRESETS, Recipe
from p3core.diffusion.train import Example, Job, held_out_losses, source_text, train_denoiser
from p3core.errors import InputError
from p3core.hashing import digest
from p3core.metrics.intervals import Figure, mean
from p3core.sequences import in_batches
from tasks import models
from tasks.corpus import ARTICLES, NO_TEXT, with_texts
from tasks.evaluate.scoring import stored_outputs
from tasks.generate import generate
from tasks.methods import Methods
from tasks.references import summary_jobs, with_written_references
from tasks.settings import Settings
from tasks.step import step
from tasks.workers import on_gpu
from warehouse.runs import Run
from warehouse.store import Row

log = logging.getLogger(__name__)

MIN_EXAMPLES, MAX_EXAMPLES, MAX_HELD_OUT = 10, 300_000, 40
# An article's own reference comes before its event's, which is of several articles, and that before one that p3 wrote.
_ARTICLES = f"""
    SELECT article_id, text_hash, fingerprints, summary FROM {ARTICLES}
    LEFT JOIN (SELECT article_id,
                      arg_min(summary, (source LIKE 'prompted%', source = 'event', source <> 'reference', source))
                          AS summary
               FROM reference_summaries
               WHERE source <> 'event' OR article_id NOT IN
                     (SELECT article_id FROM event_articles JOIN events USING (event_id) WHERE NOT may_train)
               GROUP BY article_id) USING (article_id)
    WHERE split = ? AND may_train AND may_input AND NOT is_excerpt AND text_hash <> '{NO_TEXT}'
          AND (summary IS NOT NULL) = ? ORDER BY md5(article_id) LIMIT ?"""


@step
def train_p3sum(
    run: Run, settings: Settings, preset: str, minutes: float | None, base: str | None, learn_from: str | None
) -> None:
    """With `learn_from`, up to `limit` articles that have no reference are summarised by that method."""
    warehouse, recipe = run.warehouse, PRESETS[preset]._replace(base=base or PRESETS[preset].base)
    with warehouse.lock("train"):
        rows = _examples(run, settings, recipe, "train", MAX_EXAMPLES, learn_from)
        if len(rows) < MIN_EXAMPLES:
            raise InputError(
                f"training p3sum takes {MIN_EXAMPLES} full articles with a reference summary, not {len(rows)}. "
                "Ingest a dump that has them, such as CNN/DM, or add `--learn-from guided --limit N`"
            )
        held = [row["example"] for row in _examples(run, settings, recipe, "validation", MAX_HELD_OUT, learn_from)]
        examples, described = [row["example"] for row in rows], {"preset": preset, "recipe": recipe._asdict()}
        card = Card(f"p3sum-{digest(described, examples)}", "p3sum", len(rows), described)
        if models.is_stored(warehouse, card.model_id):
            log.info("%s is already trained on these summaries", card.model_id)
            return
        with models.checkpoint(warehouse, card) as state:
            model = Model(run.scratch(), card)
            job = Job(recipe, examples, held, str(model.folder), str(state), minutes)
            models.mark_unfinished(card, on_gpu(train_denoiser, job))
            save_fingerprints(model.folder, pooled([row["fingerprints"] for row in rows]))
            gain = _gain(model, models.own_model(warehouse, "p3sum"), held)
            models.store(run, model.folder, card, gain, "log-likelihood")


def _examples(run: Run, settings: Settings, recipe: Recipe, split: str, most: int, learn_from: str | None) -> list[Row]:
    warehouse, methods = run.warehouse, Methods(run.warehouse, settings)
    rows = warehouse.rows(_ARTICLES, split, True, most)
    if learn_from:
        wanted = min(most - len(rows), settings.limit)
        if learn_from.startswith("prompted"):  # these are stored as references, so a later call has them already
            sql = """SELECT count(*) AS n FROM reference_summaries JOIN articles USING (article_id)
                     WHERE split = ? AND source LIKE 'prompted%'"""
            wanted = max(wanted - warehouse.rows(sql, split)[0]["n"], 0)
            with_written_references(
                run, methods, learn_from, with_texts(warehouse, warehouse.rows(_ARTICLES, split, False, wanted))
            )
            rows = warehouse.rows(_ARTICLES, split, True, most)
        else:
            bare = with_texts(warehouse, warehouse.rows(_ARTICLES, split, False, wanted))
            generate(run, methods, "summaries", learn_from, jobs := summary_jobs(bare))
            written = stored_outputs(methods, "summaries", learn_from, jobs, bare)
            rows += [row for row in written if row["summary"] and not row["is_fallback"]]
    return [
        {"example": Example(source_text(row["text"], recipe), row["summary"]), "fingerprints": row["fingerprints"]}
        for some in in_batches(rows, 5000)
        for row in with_texts(warehouse, some)
    ]


def _gain(model: Model, incumbent: Model | None, held: list[Example]) -> Figure | None:
    def losses(each: Model) -> list[float]:
        return held_out_losses(Denoiser(str(each.folder), Recipe(**each.card.settings["recipe"])), held)

    if not held:
        return None
    new = losses(model)
    model.card.figures["validation_loss"] = mean(new, (0.0, max(new)))._asdict()
    if not incumbent or len(held) < models.MIN_HELD_OUT:
        return None
    old = losses(incumbent)
    return mean(np.subtract(old, new).tolist(), (-max(new), max(old)))
