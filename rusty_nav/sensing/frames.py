"""The tree of frames that transforms link, static or moving.

Between two stamps a transform is interpolated as tf2 does it. Outside them tf2 refuses, whereas
here the nearest is held for a while, since a scan must be acted on as it comes.
"""

import bisect
from operator import attrgetter

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.transforms import IDENTITY, check_rigid, rigid_matrix, slerp
from rusty_nav.sensing.readings import Transform

MAX_FRAMES = 10_000
HISTORY = 10.0  # s; a transform that is older still comes from a clock that was reset
HOLD = 2.0  # s after its newest transform for which a moving link is trusted
MAX_SAMPLES = 4000

_stamp = attrgetter('stamp')


class UnlinkedFrameError(InputError):
    """No transform places a frame. At start-up, that may only be for a moment."""


class StaleTransformError(InputError):
    """A moving transform has stopped coming."""


def same_frame(one: str, other: str) -> bool:
    """Whether two names are equal, or differ only in that one has a robot's prefix."""
    short, long = sorted((one.lstrip('/'), other.lstrip('/')), key=len)
    return long == short or long.endswith('/' + short)


class _Link:
    def __init__(self, first: Transform, static: bool) -> None:
        self.parent = first.parent
        self.static = static
        self.samples = [first]
        self.has_moved = False

    def add(self, sample: Transform) -> None:
        samples = self.samples
        self.has_moved |= not _same_place(sample, samples[-1])
        if sample.stamp < samples[-1].stamp - HISTORY:
            samples.clear()
        bisect.insort(samples, sample, key=_stamp)
        if len(samples) > MAX_SAMPLES or samples[0].stamp < samples[-1].stamp - 2 * HISTORY:
            expired = bisect.bisect_left(samples, samples[-1].stamp - HISTORY, key=_stamp)
            del samples[: max(expired, len(samples) - MAX_SAMPLES // 2)]

    def at(self, stamp: float) -> Floats:
        later = bisect.bisect_right(self.samples, stamp, key=_stamp)
        before, after = (
            self.samples[max(later - 1, 0)],
            self.samples[min(later, len(self.samples) - 1)],
        )
        if _same_place(before, after):
            return before.matrix
        share = (stamp - before.stamp) / (after.stamp - before.stamp)
        shift = [
            a + share * (b - a) for a, b in zip(before.translation, after.translation, strict=True)
        ]
        return rigid_matrix(shift, slerp(before.rotation, after.rotation, share).tolist())


def _same_place(one: Transform, other: Transform) -> bool:
    return one.translation == other.translation and one.rotation == other.rotation


class FrameTree:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}
        self.names: set[str] = set()
        self.version = 0  # rises when the tree's shape, or a static transform, changes

    def add(self, sample: Transform, static: bool) -> None:
        check_rigid(sample.translation, sample.rotation)
        link = self._links.get(sample.child)
        if link and not static and not link.static and link.parent == sample.parent:
            link.add(sample)
        elif link or len(self._links) < MAX_FRAMES:
            self._links[sample.child] = _Link(sample, static)
            self.names |= {sample.parent, sample.child}
            self.version += 1

    def ancestors(self, frame: str) -> list[str]:
        """The frame, its parent, and so on to the root."""
        chain = {frame: None}
        while (link := self._links.get(frame)) and link.parent not in chain:
            frame = link.parent
            chain[frame] = None
        return list(chain)

    def lookup(self, base: str, frame: str, stamp: float) -> Floats:
        """The pose of `frame` in `base`."""
        above_base, above_frame = self.ancestors(base), self.ancestors(frame)
        meeting = next((name for name in above_frame if name in above_base), None)
        if meeting is None:
            raise UnlinkedFrameError(f'no transform links the frames {base!r} and {frame!r}')
        up, down = (chain[: chain.index(meeting)] for chain in (above_base, above_frame))
        moving = {name: self._links[name] for name in up + down if not self._links[name].static}
        for name, link in moving.items():
            if (age := stamp - link.samples[-1].stamp) > HOLD:
                raise StaleTransformError(f'the newest transform to {name!r} is {age:.1f} s old')
        # Links that move are taken at one time, even if some of them are further on.
        stamp = min(
            [stamp, *(link.samples[-1].stamp for link in moving.values() if link.has_moved)]
        )
        pose = self._composed(down, stamp)
        return np.linalg.inv(self._composed(up, stamp)) @ pose if up else pose

    def _composed(self, chain: list[str], stamp: float) -> Floats:
        pose = IDENTITY
        for name in chain:
            pose = self._links[name].at(stamp) @ pose
        return pose
