"""The tree of frames that transforms link."""

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.transforms import IDENTITY
from rusty_nav.sensing.readings import Transform

MAX_FRAMES = 10_000


def same_frame(one: str, other: str) -> bool:
    """Whether two names are equal, or differ only in that one has a robot's prefix."""
    short, long = sorted((one.lstrip('/'), other.lstrip('/')), key=len)
    return long == short or long.endswith('/' + short)


class FrameTree:
    """The latest transform from each frame to its parent."""

    def __init__(self) -> None:
        self._links: dict[str, tuple[str, Floats]] = {}

    def add(self, link: Transform) -> None:
        if link.child in self._links or len(self._links) < MAX_FRAMES:
            self._links[link.child] = link.parent, link.matrix

    def lookup(self, base: str, frame: str) -> Floats:
        """The pose of `frame` in `base`."""
        if same_frame(base, frame):
            return IDENTITY
        above_frame = self._ancestors(self._known_as(frame, []))
        above_base = self._ancestors(self._known_as(base, list(above_frame)))
        for ancestor, frame_in_ancestor in above_frame.items():
            if ancestor in above_base:
                return np.asarray(np.linalg.inv(above_base[ancestor]) @ frame_in_ancestor)
        raise InputError(f'no transform links the frames {base!r} and {frame!r}')

    def _known_as(self, frame: str, likely: list[str]) -> str:
        """The tree's name for a frame, which may have gained or lost a prefix."""
        frame = frame.lstrip('/')
        everything = {*self._links, *(parent for parent, _ in self._links.values())}
        for names in (likely, everything):
            matches = [name for name in names if same_frame(name, frame)]
            if frame not in matches and len(matches) == 1:
                return matches[0]
            if matches:
                break
        return frame

    def _ancestors(self, frame: str) -> dict[str, Floats]:
        poses, pose = {}, IDENTITY
        while frame not in poses:
            poses[frame] = pose
            if frame in self._links:
                frame, link = self._links[frame]
                pose = link @ pose
        return poses
