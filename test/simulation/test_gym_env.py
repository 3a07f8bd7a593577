import pytest
from support.worlds import REFERENCE_MODEL, reference

from rusty_nav.planning.belief_space import warehouse_pomdp


@pytest.mark.parametrize('partly_observed', [False, True])
def test_gymnasiums_checker_passes(partly_observed):
    checker = pytest.importorskip('gymnasium.utils.env_checker')
    from rusty_nav.simulation.gym_env import GymEnvironment

    site, cells, mdp = reference()
    environment = GymEnvironment(
        warehouse_pomdp(cells, REFERENCE_MODEL, 0.1, site.dock) if partly_observed else mdp
    )
    checker.check_env(environment, skip_render_check=True)
    environment.reset(seed=0)
    while not (step := environment.step(environment.action_space.sample()))[2]:
        assert step[1] in (-1, -10)
    assert step[:2] == (16 if partly_observed else cells.state_at(site.dock, 'dock'), 25)
