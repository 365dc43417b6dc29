import datetime as dt

import pytest

from p3core.dumps.limits import MAX_FIELD_CHARS
from p3core.dumps.streams import HEAD_BYTES
from p3core.errors import InputError
from p3core.records import Article, Reject

CLEAN = (
    "id,headline,text,rating,date,is_excerpt\n"
    'a,Café row ends,"Mayor Oake said “no”.\nIt cost €5.",Lean Left,2021-03-04,true\n'
    "b,Ferry returns,The ferry is back.,right,2021-03-25,false\n"
)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", "|", ", ")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252", "mac-roman")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("ferry", "fer\0ry"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Articles,,\nExported on Monday, by the desk\n\n" + CLEAN + ",,,,,\n\n",
        CLEAN.replace("id,headline,text", " ID ,Head Line,TEXT").replace("true", "YES").replace("false", "0"),
        CLEAN.replace("2021-03-04", "4/3/21").replace("2021-03-25", "25/3/21"),
        CLEAN.replace("2021-03-04", "3/4/2021").replace("2021-03-25", "3/25/2021"),
    ],
)
def test_files_as_people_save_them_give_the_same_rows(read, content):
    assert [(a.id, a.headline, a.text, a.rating, a.date, a.is_excerpt) for a in read("news.csv", content)] == [
        ("a", "Café row ends", "Mayor Oake said “no”.\nIt cost €5.", "lean left", dt.date(2021, 3, 4), True),
        ("b", "Ferry returns", "The ferry is back.", "right", dt.date(2021, 3, 25), False),
    ]


def test_bad_rows_are_rejects_at_their_spreadsheet_row(read):
    rows = ["Export", "id,text,rating", 'a,"two\nlines",left', "", "b,fine,purple", "c,,left", "d,one,two,left"]
    rows += ['e,"say "hi" now",left', f"f,{'x' * (MAX_FIELD_CHARS + 1)},left", "id,text,rating", "g,last,"]
    first, *rejects, last = read("news.csv", "\n".join(rows))
    assert (first.position, last.position, last.text) == (3, 11, "last")
    causes = ["'purple'", "neither a headline", "4 fields", "quote", "over the limit", "repeats the header"]
    assert [(reject.position, reject.id) for reject in rejects] == list(enumerate([*"bcdef", "id"], 5))
    assert all(cause in reject.reason for cause, reject in zip(causes, rejects, strict=True))


def test_stray_quotes_are_kept_where_the_row_is_still_clear(read):
    quoted = read("a.csv", '"id","text","rating"\n"1","He said "no", twice.\nThen left.","left"\n"2","Next","right"\n')
    assert [(a.text, a.rating) for a in quoted] == [('He said "no", twice.\nThen left.', "left"), ("Next", "right")]
    tabbed = read("a.tsv", 'id\theadline\n1\t"No" says mayor\n2\t"Never closed\n3\tLast\n')
    assert [a.headline for a in tabbed] == ['"No" says mayor', '"Never closed', "Last"]


def test_utf8_with_a_foreign_byte_is_refused_rather_than_garbled(read):
    with pytest.raises(InputError, match=r"mixes UTF-8.*--encoding utf-8"):
        read("a.csv", "text\nThe café’s owner said “no”\n".encode() + b"caf\xe9\n")


def test_a_foreign_byte_late_in_a_file_rejects_its_row_alone(read):
    *_, bad, last = read("a.csv", ("text\n" + ("é" * 999 + "\n") * (HEAD_BYTES // 1000)).encode() + b"caf\xe9\nlast\n")
    assert isinstance(bad, Reject) and "not utf-8" in bad.reason
    assert isinstance(last, Article)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("headline,text\n", "has no rows"),
        ("colour;words\nred;hello\n", "Found 'colour', 'words'. Name one with --column text=NAME"),
        ("colour\twords\nred\tone, two, three\nblue\tfour\n", "Found 'colour', 'words'"),
        ("source,bias,wording\nDaily Gull,left,hello\n", "--column text=NAME"),
        ('id,text\n1,"cut off in the mid', "is truncated"),
        ("text,text\na,b\n", "2 columns named 'text'"),
        ("7,article,Ferry returns,https://gull.example/1\n8,article,Tolls,https://gull.example/2\n", "has no header"),
        ("text,date\na,2020-01-01\nb,1/2/2024\n", "row 3: date '1/2/2024' could be .* --day-first or --month-first"),
        ("text,date\na,1/2/2024\nb,13/2/2024\nc,2/13/2024\n", "both '13/2/2024' in row 3 and '2/13/2024' in row 4"),
    ],
)
def test_unusable_files_are_named_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"news.csv.*{message}"):
        read("news.csv", content)


@pytest.mark.parametrize(
    ("encoding", "headline"),
    [("mac-roman", "Muñoz says the city’s café tax is “unfair”"), ("cp1251", "Совет удвоил сбор с круизных судов")],
)
def test_an_older_encoding_is_read_and_named(read, caplog, encoding, headline):
    [article] = read("a.csv", f"headline\n{headline}\n".encode(encoding))
    assert article.headline == headline
    assert f"read as {encoding}" in caplog.text and "--encoding" in caplog.text


def test_the_encoding_can_be_given(read, caplog):
    assert read("a.csv", "text\nŁódź głosuje".encode("cp1250"), encoding="cp1250")[0].text == "Łódź głosuje"
    good, bad = read("a.jsonl", '\ufeff{"text": "city’s"}\n'.encode() + b'{"text": "caf\xe9"}', encoding="utf-8")
    assert good.text == "city’s" and "--encoding" in bad.reason and not caplog.text
    with pytest.raises(InputError, match="--encoding klingon is not a known encoding"):
        read("a.csv", "text\nOne", encoding="klingon")


def test_the_date_order_can_be_given(read):
    assert read("a.csv", "text,date\na,1/2/2024\n", day_first=True)[0].date == dt.date(2024, 2, 1)
    assert read("a.csv", "text,date\na,1/2/2024\n", day_first=False)[0].date == dt.date(2024, 1, 2)


def test_chosen_columns(read):
    content = "Title,Wording,bias\nFerry,It is back.,0.7\n"
    [article] = read("a.csv", content, {"text": "wording", "rating": ""})
    assert (article.headline, article.text, article.rating) == ("Ferry", "It is back.", None)
    with pytest.raises(InputError, match=r"--column text=body matches no column\. Found 'Title'"):
        read("a.csv", content, {"text": "body"})
    with pytest.raises(InputError, match="'words' is not one of id, headline"):
        read("a.csv", content, {"words": "Wording"})
