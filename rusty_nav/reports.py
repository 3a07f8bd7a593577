"""What a node says of itself, for its log and its diagnostics."""

from typing import NamedTuple


class Report(NamedTuple):
    text: str
    fine: bool = True
