"""`rusty-nav sim`."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from rich.console import Console
from rich.live import Live

from rusty_nav.cli.inputs import load_site, simulation_values
from rusty_nav.cli.options import Given
from rusty_nav.cli.views.live import LiveView
from rusty_nav.cli.views.terminal import show
from rusty_nav.parameters import KNOWN_NAMES, Acting
from rusty_nav.ros.main import load
from rusty_nav.simulation.scores import summarize

EPISODES = 3
REDRAW = 0.1  # s


def run(given: Given) -> None:
    site = load_site(given)
    values = {'episodes': EPISODES, **simulation_values(given, site, [Acting.pick(given).policy])}
    simulation = load('tools.simulation')
    console, drawn = Console(stderr=True), 0.0
    with ExitStack() as stack:
        view = LiveView(site, console.width, console.height, values['episodes'])
        live = (
            stack.enter_context(Live(console=console, auto_refresh=False, redirect_stdout=False))
            if sys.stderr.isatty()
            else None
        )

        def watch(snapshot: Callable[[], Any]) -> None:
            nonlocal drawn
            if live and time.monotonic() - drawn > REDRAW:
                live.update(view.render(snapshot()), refresh=True)
                drawn = time.monotonic()

        parameters = {name: value for name, value in values.items() if name in KNOWN_NAMES}
        scores = simulation.run_simulation(site, parameters, given['namespace'], watch)
    show(summarize(scores), given['json'])
