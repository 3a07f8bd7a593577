"""Still pictures."""

from pathlib import Path

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rusty_nav.arrays import Mask, Points
from rusty_nav.cli.views.canvas import draw_goal, draw_grid, draw_points, legend_below, map_figure
from rusty_nav.planning.plan import Plan
from rusty_nav.simulation.scores import Score, standard_error
from rusty_nav.world.cells import Cells
from rusty_nav.world.occupancy import OccupancyMap

MOST_ARROWS = 900
FITS, UNREACHABLE = 'palegreen', 'lightpink'


def _save(figure: Figure, path: Path) -> None:
    figure.savefig(path, dpi=120, bbox_inches='tight')


def _where(mask: Mask) -> Mask:
    return np.ma.masked_array(mask, ~mask)


def plot_map(path: Path, site: OccupancyMap, cells: Cells) -> None:
    figure, axes = map_figure(site)
    draw_grid(axes, cells.grid, _where(cells.free), cmap=ListedColormap([FITS]))
    key = {'the robot fits': FITS, 'free': 'white', 'occupied': '0.23', 'unknown': '0.85'}
    legend_below(
        figure,
        axes,
        [Patch(facecolor=colour, edgecolor='0.5', label=label) for label, colour in key.items()],
    )
    _save(figure, path)


def plot_solution(
    path: Path, site: OccupancyMap, cells: Cells, plan: Plan, start: complex | None
) -> None:
    figure, axes = map_figure(site)
    unreachable = cells.free & ~plan.cells.free
    draw_grid(axes, cells.grid, _where(unreachable), cmap=ListedColormap([UNREACHABLE]))
    values = plan.on_grid(plan.values.astype(np.float32), np.nan)
    values.flat[plan.dock] = np.nanmax(values)  # the dock's 0 is no part of the slope
    figure.colorbar(
        draw_grid(axes, plan.grid, values, cmap='viridis'), ax=axes, label='value', shrink=0.8
    )
    positions, directions, spacing = plan.arrows(MOST_ARROWS)
    axes.quiver(
        positions.real,
        positions.imag,
        directions.real,
        directions.imag,
        color='white',
        edgecolor='black',
        linewidth=0.3,
        pivot='middle',
        units='xy',
        scale=1.5 / spacing,
        width=0.1 * spacing,
        headwidth=3.5,
        headlength=3.5,
        headaxislength=3.2,
    )
    if start is not None:
        route = plan.grid.centres(np.array(plan.route(int(plan.grid.index_at(start)))))
        draw_points(axes, route, '-', color='orangered', label='route without slips', zorder=0.5)
        draw_points(
            axes,
            start,
            'o',
            color='orangered',
            markeredgecolor='white',
            markersize=10,
            label='start',
        )
    draw_goal(axes, plan.goal)
    axes.set_title(f'{len(plan.indices):,} states, error at most {plan.error_bound:.1e}')
    legend_below(
        figure,
        axes,
        [Patch(color=UNREACHABLE, label='cannot reach the goal')] if unreachable.any() else [],
    )
    _save(figure, path)


def plot_comparison(path: Path, scores: dict[str, list[Score]]) -> None:
    figure = Figure((10, 3.6), layout='constrained')
    means = figure.add_subplot(1, 2, 1, xlabel='mean return, ± one standard error')
    spread = figure.add_subplot(1, 2, 2, xlabel='return', ylabel='share of episodes below')
    for row, (policy, its_scores) in enumerate(scores.items()):
        returns = sorted(score.discounted_return for score in its_scores)
        means.errorbar(np.mean(returns), row, xerr=standard_error(returns), fmt='o', capsize=5)
        spread.step(
            returns, np.arange(1, len(returns) + 1) / len(returns), where='post', label=policy
        )
    means.set(yticks=range(len(scores)), yticklabels=list(scores), ylim=(len(scores) - 0.5, -0.5))
    means.grid(axis='x', alpha=0.3)
    spread.legend()
    _save(figure, path)


def plot_trajectory(
    path: Path, site: OccupancyMap, positions: Points, certain: Mask, returns: Points
) -> None:
    figure, axes = map_figure(site)
    draw_points(axes, returns, '.', color='red', markersize=1, alpha=0.4, markeredgewidth=0)
    draw_points(
        axes, np.where(certain, positions, np.nan), '-', color='tab:blue', label='trajectory'
    )
    draw_points(axes, positions[~certain], 'x', color='darkorange', label='pose in doubt')
    legend_below(figure, axes, [Patch(color='red', label='lidar returns')])
    _save(figure, path)
