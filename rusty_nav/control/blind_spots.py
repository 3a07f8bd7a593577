"""Where a leg could stand without any lidar seeing it."""

import math
from collections.abc import Sequence

import numpy as np

from rusty_nav.arrays import Floats, Points
from rusty_nav.sensing.scans import View

LEG = 0.06  # m, its radius; an unseen sliver that is too thin for one is free
RING_SPACING = 0.1  # m
BEARINGS = np.exp(1j * np.radians(np.arange(-135, 136, 3)))  # the robot never reverses


def hiding_places(views: Sequence[View], radius: float, reach: float) -> Points:
    if not all(len(view.blind_starts) for view in views):
        return np.zeros(0, complex)
    rings = np.arange(radius + LEG, radius + LEG + reach, RING_SPACING)
    places: Points = (rings[:, None] * BEARINGS).ravel()
    # A lidar on the nose marks the robot's front. What is beside it and behind is the robot's own.
    front = max(view.origin.real for view in views)
    if front > radius / 2:
        places = places[(places.real > front) | (abs(places.imag) > radius + LEG)]
    for view in views:
        offsets = (places - view.origin)[:, None]
        half_width: Floats = np.arcsin(LEG / abs(offsets).clip(min=LEG))
        into_sector: Floats = (np.angle(offsets) - view.blind_starts) % math.tau
        hidden = (into_sector >= half_width) & (into_sector <= view.blind_widths - half_width)
        places = places[hidden.any(axis=1)]
    return places
