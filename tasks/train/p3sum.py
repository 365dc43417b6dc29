"""Train the diffusion model on the warehouse's reference summaries."""

from functools import partial

from p3core.diffusion.denoiser import Denoiser
from p3core.diffusion.settings import PRESETS, DiffusionRecipe
from p3core.diffusion.train import Example, Job, held_out_losses, source_text, train_denoiser
from p3core.errors import InputError
from p3core.sequences import in_batches
from p3core.text.hashing import digest
from p3core.training.cards import Card, Model
from tasks.common.methods import Methods
from tasks.common.settings import Settings
from tasks.common.workers import on_gpu
from tasks.corpus.articles import HAS_TEXT, TRAINABLE, with_texts
from tasks.evaluate.scoring import stored_outputs
from tasks.generate.kinds import SUMMARIES, summary_jobs
from tasks.generate.outputs import generate
from tasks.train.lifecycle import Plan, gain_in_likelihood, train, trained_on
from tasks.train.references import BEST_REFERENCES, with_written_references
from warehouse.runs import Run
from warehouse.store import Row

MIN_EXAMPLES, MAX_EXAMPLES, MAX_HELD_OUT = 10, 300_000, 40
_ARTICLES = f"""
    SELECT article_id, text_hash, fingerprints, summary FROM {TRAINABLE} LEFT JOIN {BEST_REFERENCES} USING (article_id)
    WHERE split = ? AND NOT is_excerpt AND {HAS_TEXT}
          AND (summary IS NOT NULL) = ? ORDER BY md5(article_id) LIMIT ?"""


def train_p3sum(
    run: Run, settings: Settings, preset: str, minutes: float | None, base: str | None, learn_from: str | None
) -> None:
    """With `learn_from`, up to `limit` articles that have no reference are summarised by that method."""
    recipe = PRESETS[preset]._replace(base=base or PRESETS[preset].base)

    def plan(incumbent: Model | None) -> Plan:
        rows = _examples(run, settings, recipe, "train", MAX_EXAMPLES, learn_from)
        if len(rows) < MIN_EXAMPLES:
            raise InputError(
                f"training p3sum takes {MIN_EXAMPLES} full articles with a reference summary, not {len(rows)}. "
                "Ingest a dump that has them, such as CNN/DM, or add `--learn-from guided --limit N`"
            )
        held = [row["example"] for row in _examples(run, settings, recipe, "validation", MAX_HELD_OUT, learn_from)]
        examples, described = [row["example"] for row in rows], {"preset": preset, "recipe": recipe._asdict()}
        return Plan(
            Card(f"p3sum-{digest(described, examples)}", "p3sum", len(rows), described),
            trained_on(rows),
            lambda folder, state: on_gpu(train_denoiser, Job(recipe, examples, held, str(folder), str(state), minutes)),
            partial(gain_in_likelihood, partial(_losses, held)),
            "log-likelihood",
        )

    train(run, "p3sum", plan)


def _examples(
    run: Run, settings: Settings, recipe: DiffusionRecipe, split: str, most: int, learn_from: str | None
) -> list[Row]:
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
            generate(run, methods, SUMMARIES, learn_from, jobs := summary_jobs(bare))
            written = stored_outputs(methods, SUMMARIES, learn_from, jobs, bare)
            rows += [row for row in written if row["summary"] and not row["is_fallback"]]
    return [
        {"example": Example(source_text(row["text"], recipe), row["summary"]), "fingerprints": row["fingerprints"]}
        for some in in_batches(rows, 5000)
        for row in with_texts(warehouse, some)
    ]


def _losses(held: list[Example], model: Model) -> list[float]:
    return (
        held_out_losses(Denoiser(str(model.folder), DiffusionRecipe(**model.card.settings["recipe"])), held)
        if held
        else []
    )
