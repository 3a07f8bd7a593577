"""What the doctor says."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """Without a remedy, all is well."""

    subject: str
    text: str
    remedy: str = ''
