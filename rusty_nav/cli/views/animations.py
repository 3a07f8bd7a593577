"""Moving pictures, as GIF."""

import itertools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from PIL import Image

from rusty_nav.arrays import Floats
from rusty_nav.cli.views.canvas import draw_goal, draw_grid, draw_points, map_figure
from rusty_nav.mdp.iteration import value_iteration, value_sweeps
from rusty_nav.parameters import Model
from rusty_nav.planning.plan import Plan
from rusty_nav.planning.warehouse import warehouse_mdp
from rusty_nav.simulation.closed_loop import ClosedLoop
from rusty_nav.simulation.scene import PALLET, WALKER_RADIUS
from rusty_nav.world.occupancy import OccupancyMap

SWEEP_FRAMES, MAX_DRIVE_FRAMES = 60, 400
TICKS_PER_FRAME = 10
FRAME_MS, LAST_FRAME_MS = 100, 1500


class Film:
    def __init__(self, figure: Figure) -> None:
        figure.set_dpi(80)
        self._canvas, self.frames = FigureCanvasAgg(figure), list[Image.Image]()

    def shoot(self) -> None:
        self._canvas.draw()
        self.frames.append(Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert('RGB'))

    def save(self, path: Path) -> None:
        # One palette for all frames lets the file hold only what changes.
        sample = np.concatenate(
            [np.asarray(frame) for frame in self.frames[:: -(-len(self.frames) // 6)]]
        )
        palette = Image.fromarray(sample).quantize(255, Image.Quantize.FASTOCTREE)
        first, *rest = (
            frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self.frames
        )
        first.save(
            path,
            save_all=True,
            append_images=rest,
            duration=[FRAME_MS] * len(rest) + [LAST_FRAME_MS],
            loop=0,
        )


def film_value_iteration(path: Path, site: OccupancyMap, plan: Plan, model: Model) -> None:
    """Plain value iteration, sweep by sweep: the value spreads from the dock as the bound falls."""
    mdp = warehouse_mdp(plan.cells, model, plan.goal)
    total = value_iteration(mdp).iterations
    figure, axes = map_figure(site, size=4.5, panels=2)
    shown = plan.on_grid(plan.values, np.nan)
    image = draw_grid(
        axes, plan.grid, shown, cmap='viridis', vmin=plan.values.min(), vmax=plan.values.max()
    )
    figure.colorbar(image, ax=axes, label='value', shrink=0.8)
    draw_goal(axes, plan.goal)
    chart = figure.add_subplot(
        1, 2, 2, yscale='log', xlabel='sweep', xlim=(0, total), ylim=(1e-8, 1e5)
    )
    lines = [chart.plot([], [], label=label)[0] for label in ('proven bound', 'true error')]
    chart.legend(loc='upper right')
    film, history = Film(figure), []
    for sweep in itertools.islice(value_sweeps(mdp), total):
        history.append((sweep.number, sweep.error_bound, abs(sweep.values - plan.values).max()))
        if (total - sweep.number) % math.ceil(total / SWEEP_FRAMES) == 0:
            numbers, *series = np.transpose(history)
            for line, heights in zip(lines, series, strict=True):
                line.set_data(numbers, heights)
            image.set_data(plan.on_grid(sweep.values, np.nan))
            axes.set_title(f'sweep {sweep.number}')
            film.shoot()
    film.save(path)


def _xy(points: Floats) -> tuple[Floats, Floats]:
    return points.real, points.imag


def film_drive(path: Path, site: OccupancyMap, values: Mapping[str, Any]) -> None:
    loop = ClosedLoop(site, values)
    world, base = loop.simulator.world, loop.base
    figure, axes = map_figure(world.site, size=8)
    heat = draw_grid(axes, world.cells.grid, np.full((1, 1), np.nan), cmap='viridis', alpha=0.35)
    draw_goal(axes, loop.simulator.goal)
    for pallet in base.scene.pallets:
        corner = pallet.to_parent(-PALLET / 2)
        axes.add_patch(
            Rectangle(
                (corner.real, corner.imag),
                PALLET.real,
                PALLET.imag,
                angle=math.degrees(pallet.yaw),
                color='peru',
            )
        )
    walkers = [
        (walker, axes.add_patch(Circle((0, 0), WALKER_RADIUS, color='purple')))
        for walker in base.scene.walkers
    ]
    robot = axes.add_patch(
        Circle(
            (0, 0),
            world.model.robot_radius,
            facecolor='darkorange',
            edgecolor='black',
            zorder=4,
        )
    )
    returns = draw_points(axes, np.zeros(0), '.', color='red', markersize=2)
    trail = draw_points(axes, np.zeros(0), '-', color='black', linewidth=1)
    belief = draw_points(axes, np.zeros(0), '+', color='blue', zorder=6)
    film, plan, driven = Film(figure), None, []
    while not loop.board.finished and len(film.frames) < MAX_DRIVE_FRAMES:
        for _ in range(TICKS_PER_FRAME):
            loop.tick()
            driven.append(base.pose.position)
        if loop.policy and loop.policy.policy and loop.policy.policy.plan is not plan:
            plan = loop.policy.policy.plan
            heat.set_data(plan.on_grid(plan.values, np.nan))
            heat.autoscale()
        robot.center = base.pose.x, base.pose.y
        for walker, disc in walkers:
            disc.set(
                center=(walker.position.real, walker.position.imag),
                visible=walker in base.scene.walkers,
            )
        seen = loop.controller.sensors.observation(base.time, base.time)
        returns.set_data(*_xy(base.pose.to_parent(seen.points)))
        trail.set_data(*_xy(np.array(driven)))
        if loop.belief:
            belief.set_data(*_xy(loop.belief.positions))
        axes.set_title(
            f'{base.time:.0f} s: {loop.status.reason or loop.status.activity}', loc='left'
        )
        film.shoot()
    film.save(path)
