"""The pose filter: tracking, searching, and the verdict on its own fit."""
