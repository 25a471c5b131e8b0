"""Files to batches of rows, and back."""

from taxotopic.io.documents import Reading, read_documents
from taxotopic.io.queries import read_queries
from taxotopic.io.results import check_output, check_replaceable, publish, replacing_result, withdraw
from taxotopic.io.small import read_table
from taxotopic.io.spreadsheets import inert
from taxotopic.io.writing import write_table

__all__ = [
    "Reading",
    "check_output",
    "check_replaceable",
    "inert",
    "publish",
    "read_documents",
    "read_queries",
    "read_table",
    "replacing_result",
    "withdraw",
    "write_table",
]
