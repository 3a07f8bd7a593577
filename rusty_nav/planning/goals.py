"""The one goal. The planner and the controller each keep it, so it outlives either's restart."""

from __future__ import annotations

import uuid
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import NamedTuple

from rusty_nav.geometry.poses import Pose


class GoalState(StrEnum):
    ACTIVE = auto()
    REACHED = auto()
    CANCELLED = auto()
    REFUSED = auto()
    FAILED = auto()


class GoalRequest(NamedTuple):
    """A frame of None is the map's."""

    pose: Pose
    stamp: float = 0.0
    frame: str | None = None


@dataclass(frozen=True)
class Goal:
    """`request` is the stamp of the message that asked for it, by which the sender knows it."""

    pose: Pose
    request: float = 0.0
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    state: GoalState = GoalState.ACTIVE
    reason: str = ''

    @property
    def active(self) -> bool:
        return self.state == GoalState.ACTIVE

    def ended(self, state: GoalState, reason: str = '') -> Goal:
        """A goal ends once, and never becomes active again."""
        return replace(self, state=state, reason=reason) if self.active else self

    def describe(self) -> str:
        return f'goal {self.state}' + (f': {self.reason}' if self.reason else '')


def reconcile(issued: Goal | None, kept: Goal | None) -> Goal | None:
    """The planner issues goals, so its own is the newer. Of one goal, an ending is the newer."""
    if issued is None or (kept is not None and kept.id == issued.id and issued.active):
        return kept
    return issued
