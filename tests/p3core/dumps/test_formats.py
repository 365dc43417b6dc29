import datetime as dt
import gzip
import io

import brotli
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from urllib3.response import zstd
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from p3core.dumps import read_dump
from p3core.errors import InputError
from tests.sites import Handler

DAY = dt.date(2021, 3, 4)
URL = "https://gull.example/2021/harbour-board-votes"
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


@pytest.mark.parametrize("text", ["fer\0ry", ["fer\0ry"], b"fer\0ry"])
def test_nuls_are_taken_out_of_parquet_too(read, text):
    pq.write_table(pa.table({"id": [1], "text": [text]}), content := io.BytesIO())
    assert read("a.parquet", content.getvalue())[0].text == "ferry"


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


def test_a_hyperlink_gives_its_address_as_a_url_and_its_label_as_text(read):
    workbook = openpyxl.Workbook()
    formula = f'=HYPERLINK("{URL}?page=2&all","Open")'
    for row in [["headline", "url"], ["Ferry", "gull.example"], ["Bridge", formula]]:
        workbook.active.append(row)
    workbook.active["A2"].hyperlink = workbook.active["B2"].hyperlink = URL
    expected = [("Ferry", URL), ("Bridge", f"{URL}?page=2&all")]
    assert [(article.headline, article.url) for article in read("a.xlsx", saved(workbook))] == expected
    assert read("a.tsv", f"headline\turl\nBridge\t{formula}")[0].url == expected[1][1]


def test_loading_a_data_set_reports_its_name_to_nobody(tmp_path, monkeypatch, site):
    import datasets

    monkeypatch.delenv("HF_UPDATE_DOWNLOAD_COUNTS", raising=False)
    settings = {"S3_DATASETS_BUCKET_PREFIX": site.url(""), "HF_UPDATE_DOWNLOAD_COUNTS": True, "HF_HUB_OFFLINE": False}
    for name, value in settings.items():
        monkeypatch.setattr(datasets.config, name, value)
    monkeypatch.setattr(Handler, "do_HEAD", Handler.do_GET, raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.csv").write_text("text\nOne\n")
    assert [article.text for article in read_dump("hf:csv")] == ["One"]
    assert site.paths == []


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


def test_a_stray_byte_outside_a_saved_pages_article_costs_it_nothing(read):
    page = PAGE.replace(b"the work", "the city’s work".encode()).replace(b"</body>", b"<footer>\xa9</footer></body>")
    [article] = read("page.html", page)
    assert "the city’s work" in article.text


def crawl(*responses, is_gzipped=False):
    """A WARC file. Each response may give its own `status`, `body`, `url`, `kind`, `http` and `warc` headers."""
    writer = WARCWriter(content := io.BytesIO(), gzip=is_gzipped)
    writer.write_record(writer.create_warcinfo_record("crawl", {"software": "test"}))
    for get in (response.get for response in responses):
        fields = {"Content-Type": "text/html"} | get("http", {})
        headers = StatusAndHeaders(get("status", "200 OK"), list(fields.items()), protocol="HTTP/1.1")
        body, kind = io.BytesIO(get("body", PAGE)), get("kind", "response")
        writer.write_record(
            writer.create_warc_record(get("url", URL), kind, body, warc_headers_dict=get("warc"), http_headers=headers)
        )
    return content.getvalue()


@pytest.mark.parametrize("is_gzipped", [False, True])
def test_warc(read, is_gzipped):
    content = crawl({"status": "404 Not Found"}, {"http": {"Content-Type": "image/png"}}, {}, is_gzipped=is_gzipped)
    missing, image, article = read("crawl.warc", content)
    assert "HTTP 404" in missing.reason and "image/png" in image.reason
    assert (article.position, article.url, article.headline) == (3, URL, "Harbour board votes")
    with pytest.raises(InputError, match="truncated"):
        read("crawl.warc", content[:-200])


@pytest.mark.parametrize(
    ("name", "pack"), [("br", brotli.compress), ("zstd", zstd.compress), ("gzip", gzip.compress), ("br", bytes)]
)
def test_warc_bodies_are_unpacked(read, name, pack):
    body, http = pack(PAGE), {"Content-Encoding": name}
    chunked = {"body": b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body), "http": http | {"Transfer-Encoding": "chunked"}}
    articles = read("crawl.warc", crawl({"body": body, "http": http}, chunked))
    assert [(PARAGRAPHS[-1] in article.text, article.is_excerpt) for article in articles] == [(True, False)] * 2


def test_a_warc_body_unpacks_no_further_than_the_limit(read):
    [reject] = read(
        "crawl.warc", crawl({"body": zstd.compress(bytes(30_000_000)), "http": {"Content-Encoding": "zstd"}})
    )
    assert "over 20 MB" in reject.reason


def test_a_page_that_the_crawler_cut_short_is_an_excerpt_and_a_revisit_is_counted(read):
    start, cut = PAGE[:-400], {"WARC-Truncated": "length"}
    responses = [{"body": start, "warc": cut}, {"body": start, "http": {"Content-Length": str(len(PAGE))}}]
    responses += [{"body": PAGE[:60], "warc": cut}, {"kind": "revisit", "body": b""}]
    marked, short, empty, revisit = read("crawl.warc", crawl(*responses))
    assert marked.is_excerpt and short.is_excerpt and PARAGRAPHS[0] in marked.text
    assert "truncated by the crawler" in empty.reason and (revisit.position, "revisit" in revisit.reason) == (4, True)


def test_a_crawled_page_keeps_its_sites_signals(read):
    robots = {"url": "https://gull.example/robots.txt", "body": b"User-agent: *\nContent-Signal: /2021/ ai-train=no"}
    elsewhere = {"url": "https://tern.example/2021/harbour-board-votes"}
    _, *articles = read(
        "crawl.warc", crawl(robots, {}, elsewhere, elsewhere | {"http": {"Content-Signal": "ai-input=no"}})
    )
    assert [(each.may_train, each.may_input) for each in articles] == [(False, True), (True, True), (True, False)]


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
