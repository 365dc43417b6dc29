"""Time writing a warehouse's report, opening it in Chromium, and its first and second search.

python -m benchmarks.report WAREHOUSE
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.commands import report

SEARCH = "query => { const start = performance.now(); go(`#events?q=${query}`); return performance.now() - start; }"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        file = Path(folder) / "report.html"
        report("p3 report", "report", "--warehouse", parser.parse_args().warehouse, "--out", file)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        started = time.perf_counter()
        page.goto(file.as_uri())
        print(f"{file.stat().st_size / 1e6:.1f} MB open in {time.perf_counter() - started:.2f} s")
        print(page.get_by_role("status").inner_text())
        for query in ("ukraine", "court"):
            print(f"search for {query}: {page.evaluate(SEARCH, query) / 1000:.2f} s")
