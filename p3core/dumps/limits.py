"""The size limits for dumps. docs/dumps.md lists the same figures."""

MAX_FIELD_CHARS = 5_000_000  # a longer field rejects its row
MAX_ROW_CHARS = 64_000_000  # a line, a CSV row or one JSON value, all of which are held whole
MAX_PAGE_BYTES = 20_000_000  # of an HTML page or a feed
MAX_WORKBOOK_BYTES = 1_000_000_000  # unpacked; a sheet is held whole
MAX_WORD_BYTES = 200_000_000  # of a Word document's text and markup, unpacked
MAX_SHEET_CELLS = 50_000_000
MAX_LAYERS = 5  # of compression and archive; a .tar.gz is two
FREE_EXPANSION_BYTES = 256_000_000  # a file may unpack to this, plus MAX_EXPANSION times its size
MAX_EXPANSION = 200
MAX_NESTING = 5  # levels of JSON objects that are searched for rows, or that become columns
MAX_TITLE_ROWS = 30  # above a header
