import datetime as dt
import gzip
import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from p3core.dumps import read_dump
from p3core.errors import InputError

DAY = dt.date(2021, 3, 4)
PARAGRAPHS = [
    f"The harbour board of Tern Bay voted on item {number} on Monday, after members argued for hours about the cost "
    f"of dredging berth {number} and who should pay for the work that the storm had made necessary."
    for number in range(8)
]
PAGE = (
    '<!doctype html><html><head><title>Harbour board votes</title><meta property="og:type" content="article"></head>'
    f"<body><article><h1>Harbour board votes</h1><p>{'</p><p>'.join(PARAGRAPHS)}</p></article></body></html>"
).encode()


def saved(workbook):
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def test_parquet(read):
    table = pa.table({"id": [4, 5], "text": ["One", None], "date": [dt.datetime(2021, 3, 4, 23), None]})
    pq.write_table(table, content := io.BytesIO())
    article, reject = read("a.parquet.gz", gzip.compress(content.getvalue()))
    assert (article.id, article.text, article.date, reject.id, reject.position) == (4, "One", DAY, 5, 2)
    with pytest.raises(InputError, match=r"a\.parquet: is corrupt or truncated"):
        read("a.parquet", content.getvalue()[:-20])


def test_workbook(read):
    workbook = openpyxl.Workbook()
    for row in [[], [None, "Our export"], [None, "ID", "Text", "Date", "Is excerpt"], [None, 4, "One", DAY, True]]:
        workbook.active.append(row)
    workbook.create_sheet("Blank")
    workbook.create_sheet("More").append(["headline"])
    workbook["More"].append([1984])
    one, two = read("a.xlsx", saved(workbook))
    assert (repr(one.id), one.position, one.text, one.date, one.is_excerpt) == ("4", 4, "One", DAY, True)
    assert two.headline == "1984" and two.origin.endswith("a.xlsx[More]")
    assert len(read("unnamed", saved(workbook))) == 2
    with pytest.raises(InputError, match="corrupt or truncated"):
        read("a.xlsx", saved(workbook)[:-100])
    workbook.active["XFD1000000"] = "stray"
    with pytest.raises(InputError, match="reaches XFD1000000"):
        read("a.xlsx", saved(workbook))


def test_a_cell_merged_down_belongs_to_each_row(read):
    workbook = openpyxl.Workbook()
    for row in [["event", "headline"], ["Ferry", "One"], [None, "Two"], ["Bridge", "Three"]]:
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A3")
    assert [article.event.key for article in read("a.xlsx", saved(workbook))] == ["Ferry", "Ferry", "Bridge"]


def test_hugging_face_data_sets_give_label_names(tmp_path):
    import datasets

    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["right", "left"]))
    rows = datasets.Dataset.from_dict({"text": ["One", "Two", "Three"], "label": [1, 0, -1]}, features)
    datasets.DatasetDict(train=rows).save_to_disk(tmp_path / "saved")
    rows.to_parquet(tmp_path / "repository" / "train.parquet")
    for location in (tmp_path / "saved", tmp_path / "repository", f"hf:{tmp_path / 'repository'}"):
        read = [(article.text, article.rating) for article in read_dump(str(location))]
        assert read == [("One", "left"), ("Two", "right"), ("Three", None)]
    (tmp_path / "saved" / "train" / "state.json").unlink()
    with pytest.raises(InputError, match="saved: the data set cannot be loaded"):
        list(read_dump(str(tmp_path / "saved")))


def test_saved_page(read):
    [article] = read("page.html", PAGE)
    assert article.headline == "Harbour board votes" and PARAGRAPHS[-1] in article.text


@pytest.mark.parametrize("is_gzipped", [False, True])
def test_warc(read, is_gzipped):
    writer = WARCWriter(content := io.BytesIO(), gzip=is_gzipped)
    writer.write_record(writer.create_warcinfo_record("crawl", {"software": "test"}))
    for status, kind in [("404 Not Found", "text/html"), ("200 OK", "image/png"), ("200 OK", "text/html")]:
        headers = StatusAndHeaders(status, [("Content-Type", kind)], protocol="HTTP/1.1")
        url = "https://gull.example/2021/harbour-board-votes"
        writer.write_record(writer.create_warc_record(url, "response", io.BytesIO(PAGE), http_headers=headers))
    missing, image, article = read("crawl.warc", content.getvalue())
    assert "HTTP 404" in missing.reason and "image/png" in image.reason
    assert (article.position, article.url, article.headline) == (3, url, "Harbour board votes")
    with pytest.raises(InputError, match="truncated"):
        read("crawl.warc", content.getvalue()[:-200])


def test_left_and_right_files_pair_their_lines_however_they_were_saved(tmp_path):
    (tmp_path / "Left.TXT").write_text("Café tax hailed\r\n\r\nWall halted\r\n\r\n", "utf-16")
    (tmp_path / "right.txt").write_text("Café tax slammed\n\nWall stalled", "cp1252")
    (tmp_path / "more.csv").write_text("headline\nAnother")
    *paired, other = read_dump(str(tmp_path))
    assert [(each.position, each.rating, each.headline) for each in paired] == [
        (1, "left", "Café tax hailed"),
        (1, "right", "Café tax slammed"),
        (3, "left", "Wall halted"),
        (3, "right", "Wall stalled"),
    ]
    assert paired[0].event == paired[1].event != paired[2].event and other.headline == "Another"
    (tmp_path / "right.txt").write_text("Tax slammed\n")
    with pytest.raises(InputError, match="differ in length, from line 3"):
        list(read_dump(str(tmp_path)))
