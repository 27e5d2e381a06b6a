"""Limits on input. Each sits well above real use and is checked before the work it would slow."""

MAX_TEXT_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 16 * MAX_TEXT_CHARACTERS  # JSON may spell one character with twelve
MAX_DOCUMENT_CHARACTERS = 1_000_000_000  # a JSON array, which is parsed whole
MAX_CLASSES = 20
MAX_COLUMNS = 16_384
MAX_TITLE_ROWS = 30
MAX_DEPTH = 10  # of a nested field, and the most items of a list that are fields
MAX_ENCODING_BYTES = 1 << 24  # from which an encoding is guessed
HEAD_ROWS = 200  # from which the header and the columns are chosen

# Excel's own limits.
MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_CELL_CHARACTERS = 32_767
