"""Checking a ROS parameter file before ROS reads it."""

import difflib
from pathlib import Path

from rusty_nav.errors import InputError
from rusty_nav.parameters import NODE_GROUPS
from rusty_nav.yaml_files import read_mapping


def check_parameter_file(name: str) -> None:
    """ROS's own parser would not name the cause, and takes the last of two values silently."""
    try:
        for node, section in read_mapping(Path(name)).items():
            for meant in difflib.get_close_matches(node.rpartition('/')[2], NODE_GROUPS, 1, 0.8):
                if not node.endswith(meant):
                    raise InputError(f'there is no node {node!r}; did you mean {meant!r}?')
            if not isinstance(section, dict):
                raise InputError(f'{node} must stand under "/**:" and "ros__parameters:"')
    except InputError as error:
        raise InputError(f'{name}: {error}') from None
    except OSError as error:
        raise InputError(f'{name}: {error.strerror}') from None
