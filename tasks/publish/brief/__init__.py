"""`p3 brief`: read a subject's tables from the warehouse, and write them as a page, charts and spreadsheets."""

from importlib import import_module
from pathlib import Path
from threading import Thread

from tasks.publish.brief.subject import Subject
from warehouse.runs import now
from warehouse.store import Warehouse


def write_brief(
    warehouse: Warehouse, subject: Subject, folder: Path, charts: str = "png", tables: str = "csv"
) -> tuple[Path, list[str]]:
    """Returns the page, and its main findings."""
    from tasks.publish.brief.tables import read_brief

    # Matplotlib loads while DuckDB works, which is outside the interpreter's lock.
    (loading := Thread(target=import_module, args=["p3core.brief.files"])).start()
    try:
        brief = read_brief(warehouse, subject)
    finally:
        loading.join()
    from p3core.brief import files, findings

    return files.write(brief, folder, charts, tables, now()), list(findings.findings(brief).values())
