import pytest
from support.worlds import save_map, workshop


@pytest.fixture
def workshop_file(tmp_path):
    return save_map(workshop(), tmp_path / 'workshop.yaml')


@pytest.fixture
def start_stack(network, workshop_file):
    """Starts the three nodes as processes of their own, and returns them by name."""

    def start(**parameters):
        names = 'controller', 'localization', 'planner'
        return {name: network.start(name, map=workshop_file, **parameters) for name in names}

    return start
