"""The results of episodes, and their summary."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

MIN_STEP_LIMIT = 200
LIMIT_IN_EXPECTED_LENGTHS = 10
SCORES_KEPT = 10_000


@dataclass(frozen=True)
class Score:
    docked: bool
    discounted_return: float
    steps: float
    bumps: int


@dataclass(frozen=True)
class DriveScore(Score):
    """Lengths are in metres. Bumps are contacts, and docking must be both reported and true."""

    false_arrival: bool
    miss: float
    driven: float
    shortest: float
    unmapped_contacts: int


class Scoreboard:
    """The scores of a run of so many episodes. A run of 0 has no end, and keeps the latest."""

    def __init__(
        self, episodes: int, on_score: Callable[[Score], None] = lambda score: None
    ) -> None:
        self._episodes = episodes
        self._on_score = on_score
        self.scores = deque[Score](maxlen=episodes or SCORES_KEPT)
        self.count = 0

    @property
    def finished(self) -> bool:
        return 0 < self._episodes <= self.count

    def add(self, score: Score) -> None:
        self.scores.append(score)
        self.count += 1
        self._on_score(score)


def summarize(scores: Sequence[Score]) -> dict[str, float | None]:
    def mean(field: str) -> float | None:
        return float(np.mean([getattr(score, field) for score in scores])) if scores else None

    return {
        'episodes': len(scores),
        'dock_rate': mean('docked'),
        'mean_return': mean('discounted_return'),
        'return_stderr': standard_error([score.discounted_return for score in scores]),
        'mean_steps': mean('steps'),
        'mean_bumps': mean('bumps'),
        **_summarize_drives([score for score in scores if isinstance(score, DriveScore)]),
    }


def _summarize_drives(scores: list[DriveScore]) -> dict[str, float | None]:
    if not scores:
        return {}
    docked = [score for score in scores if score.docked and score.shortest]
    return {
        'false_arrivals': sum(score.false_arrival for score in scores),
        'unmapped_contacts': sum(score.unmapped_contacts for score in scores),
        'mean_path_ratio': float(np.mean([s.driven / s.shortest for s in docked]))
        if docked
        else None,
        'worst_miss': max((score.miss for score in docked), default=None),
    }


def standard_error(samples: Sequence[float]) -> float | None:
    return float(np.std(samples, ddof=1) / math.sqrt(len(samples))) if len(samples) > 1 else None
