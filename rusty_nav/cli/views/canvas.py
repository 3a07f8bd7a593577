"""Drawing grids and points on matplotlib axes, in the map's frame."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from rusty_nav.arrays import Floats, Points
from rusty_nav.world.grid import Grid
from rusty_nav.world.occupancy import OccupancyMap

MAX_SIDE = 2000  # pixels of an image; a larger grid is thinned
SHADE_OF_UNKNOWN = 20


def map_figure(site: OccupancyMap, size: float = 9.0, panels: int = 1) -> tuple[Figure, Any]:
    """A figure shaped like the known part of the map, with the map drawn in its first panel."""
    grid, known = site.grid, site.pixels >= 0
    rows, columns = (
        np.flatnonzero(known.any(axis=axis) | ~known.any())[[0, -1]] + [0, 1] for axis in (1, 0)
    )
    corners = grid.origin.to_parent((columns[:, None] + 1j * rows).ravel() * grid.resolution)
    aspect = np.clip(np.ptp(corners.imag) / np.ptp(corners.real), 0.25, 4)
    width = size / max(aspect, 1)
    figure = Figure((panels * width + 1.5, width * aspect + 0.8), layout='constrained')
    axes = figure.add_subplot(1, panels, 1, xlabel='x (m)', ylabel='y (m)')
    draw_grid(
        axes, grid, np.where(known, site.pixels, SHADE_OF_UNKNOWN), cmap='gray_r', vmin=0, vmax=130
    )
    axes.set(
        xlim=(corners.real.min(), corners.real.max()),
        ylim=(corners.imag.min(), corners.imag.max()),
        autoscale_on=False,
    )
    return figure, axes


def draw_grid(axes: Any, grid: Grid, values: Floats, **style: Any) -> Any:
    stride = -(-max(grid.shape) // MAX_SIDE)
    placing = (
        Affine2D()
        .scale(grid.resolution)
        .rotate(grid.origin.yaw)
        .translate(grid.origin.x, grid.origin.y)
    )
    return axes.imshow(
        values[::stride, ::stride],
        origin='lower',
        extent=(0, grid.columns, 0, grid.rows),
        transform=placing + axes.transData,
        interpolation='nearest' if max(grid.shape) < 700 else 'antialiased',
        **style,
    )


def draw_points(axes: Any, points: Points | complex, form: str, **style: Any) -> Any:
    return axes.plot(np.real(points), np.imag(points), form, **style)[0]


def draw_goal(axes: Any, goal: complex) -> None:
    draw_points(
        axes, goal, '*', color='red', markeredgecolor='white', markersize=16, label='goal', zorder=5
    )


def legend_below(figure: Figure, axes: Any, handles: list[Any] | None = None) -> None:
    shown = [*axes.get_legend_handles_labels()[0], *(handles or [])]
    figure.legend(
        handles=shown, loc='upper center', bbox_to_anchor=(0.5, 0), ncol=len(shown), frameon=False
    )
