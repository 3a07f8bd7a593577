"""What the controller says it is doing."""

from dataclasses import dataclass
from enum import StrEnum, auto

from rusty_nav.parameters import Limits
from rusty_nav.planning.goals import Goal
from rusty_nav.reports import Report


class Activity(StrEnum):
    IDLE = auto()
    WAITING = auto()
    EXPLORING = auto()
    DRIVING = auto()
    ALIGNING = auto()


@dataclass(frozen=True)
class Status:
    """`limits` is there once they were set at run time, so that the planner can keep them."""

    activity: Activity
    reason: str
    goal: Goal | None
    limits: Limits | None = None

    def report(self) -> Report:
        text = ': '.join(filter(None, (self.activity, self.reason)))
        went_wrong = self.goal is not None and bool(self.goal.reason)
        return Report(text, fine=self.activity != Activity.WAITING and not went_wrong)
