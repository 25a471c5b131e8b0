"""The sizes that the table readers work to."""

from dataclasses import dataclass

MB = 1_000_000


@dataclass(frozen=True)
class Limits:
    document_bytes: int = 50 * MB  # The longest document.
    whole_file_bytes: int = 1000 * MB  # The largest file in a format that cannot be read in pieces.
    batch_rows: int = 131_072  # A batch ends at this many rows,
    batch_bytes: int = 32 * MB  # or at about this much text.
    block_bytes: int = 8 * MB  # How much of a text file is parsed at once.
    sheet_cells: int = 30_000_000  # Rows times columns, up to a sheet's last cell.
    sample_rows: int = 100  # The first rows of a table, which show what its columns hold.
    sample_characters: int = 20_000  # How much of each cell in those rows is looked at.
    header_lines: int = 50  # How far down a header is looked for.
    unreadable_dates: int = 3  # A date column is refused if it has more unreadable values than this,
    unreadable_share: float = 0.05  # and they are more than this share of it.


LIMITS = Limits()
