import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support.worlds import scattered_site

from rusty_nav.world.raycast import RayCaster

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.sampled_from([0.002, 0.02, 0.2]))
def test_beams_end_where_tiny_steps_first_meet_a_wall(seed, share):
    rng = np.random.default_rng(seed)
    site = scattered_site(rng, share)
    origin = site.grid.centres(rng.choice(np.flatnonzero(site.free))) + complex(
        *rng.uniform(-0.02, 0.02, 2)
    )
    angles, steps = rng.uniform(-4, 4, 20), np.arange(0, 2, 1e-4)
    stopped = ~np.append(site.free, False)[
        site.grid.index_at(origin + np.exp(1j * angles)[:, None] * steps)
    ]
    expected = np.where(stopped.any(axis=1), steps[stopped.argmax(axis=1)], np.inf)
    # A tiny step can still hop over the very tip of a corner.
    assert np.isclose(RayCaster(site).cast(origin, angles, 2.0), expected, atol=2e-4).sum() >= 19
