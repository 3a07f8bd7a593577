"""A depth camera on the robot's nose, which looks ahead and down at boxes."""

import numpy as np

from rusty_nav.geometry.transforms import mount_matrix
from rusty_nav.sensing.readings import RawCloud
from support.frames import link

CAMERA = link('base_link', 'camera', x=0.15, z=0.45, pitch=0.25)
ACROSS, UP = np.meshgrid(np.linspace(-0.9, 0.9, 80), np.linspace(-0.55, 0.55, 60))
RAYS = np.stack([np.ones(ACROSS.size), ACROSS.ravel(), UP.ravel()])
FLOOR = (-50, -50, -1), (50, 50, 0)


def cloud(stamp, pose, boxes):
    """Each box is its lowest and its highest corner on the map."""
    camera = mount_matrix(pose) @ CAMERA.matrix
    corners = np.array([FLOOR, *boxes], float)[..., None] - camera[:3, 3:]
    crossings = corners / (camera[:3, :3] @ RAYS + 1e-12)
    enter, leave = crossings.min(axis=1).max(axis=1), crossings.max(axis=1).min(axis=1)
    depth = np.where((enter > 0) & (enter <= leave), enter, np.inf).min(axis=0)
    points = RAYS * np.where((depth > 0.25) & (depth < 6), depth, np.nan)
    return RawCloud(stamp, 'camera', tuple(points.astype(np.float32)), 'points')
