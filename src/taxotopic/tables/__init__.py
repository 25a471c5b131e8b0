"""Files to batches of rows, and back."""

from taxotopic.tables.documents import Reading, read_documents
from taxotopic.tables.results import check_output, check_replaceable, publish, replacing_result, withdraw
from taxotopic.tables.small import read_queries, read_table
from taxotopic.tables.spreadsheets import inert
from taxotopic.tables.writing import write_table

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
