"""The policy and the belief as PointCloud2, which RViz can draw and any tool can read."""

import array
from typing import Any

import numpy as np
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from rusty_nav.arrays import Floats, Points
from rusty_nav.errors import InputError
from rusty_nav.geometry.transforms import MAX_COORDINATE
from rusty_nav.mdp.pomdp import VectorPolicy
from rusty_nav.planning.plan import NO_ACTION, Plan
from rusty_nav.sensing.messages import stamp_of
from rusty_nav.world.belief import Belief
from rusty_nav.world.grid import Grid
from rusty_nav.world.slip import ACTIONS

POSITION = [('x', '<f4'), ('y', '<f4'), ('z', '<f4')]
Q_FIELDS = [f'q_{action.lower()}' for action in ACTIONS]
POLICY = np.dtype(
    [
        *POSITION,
        *((name, '<f4') for name in ('value', *Q_FIELDS)),
        ('action', '<i4'),
        ('cell', '<i4'),
    ]
)
BELIEF = np.dtype([*POSITION, ('yaw', '<f4'), ('probability', '<f4'), ('deviation', '<f4')])
VECTORS = np.dtype([('value', '<f4'), ('action', '<i4')])
DATATYPES = {'f': PointField.FLOAT32, 'i': PointField.INT32}


def _fields(layout: np.dtype[Any]) -> list[PointField]:
    return [
        PointField(name=name, offset=field[1], datatype=DATATYPES[field[0].kind], count=1)
        for name, field in (layout.fields or {}).items()
    ]


def _cloud(head: Header, points: Floats) -> PointCloud2:
    height, width = np.atleast_2d(points).shape
    return PointCloud2(
        header=head,
        height=height,
        width=width,
        fields=_fields(points.dtype),
        point_step=points.itemsize,
        row_step=points.itemsize * width,
        data=array.array('B', points.tobytes()),
        is_dense=True,
    )


def _points(message: Any, layout: np.dtype[Any]) -> Floats:
    if [field.name for field in message.fields] != list(
        layout.names or ()
    ) or message.point_step != layout.itemsize:
        raise InputError(f'its fields must be {", ".join(layout.names or ())}')
    if len(message.data) != message.height * message.width * layout.itemsize:
        raise InputError('its size disagrees with its data')
    points = np.frombuffer(message.data, layout)
    if not all(np.isfinite(points[name]).all() for name in layout.names or ()):
        raise InputError('it holds numbers that are not finite')
    return points


def _at(positions: Points, layout: np.dtype[Any]) -> Floats:
    points = np.zeros(len(positions), layout)
    points['x'], points['y'] = positions.real, positions.imag
    return points


def policy_cloud(head: Header, plan: Plan) -> PointCloud2:
    points = _at(plan.grid.centres(plan.indices), POLICY)
    points['value'] = plan.values
    points['action'] = plan.actions
    points['cell'] = plan.indices
    for name, q in zip(Q_FIELDS, plan.q.T, strict=True):
        points[name] = q
    return _cloud(head, points)


def read_policy(message: Any, grid: Grid, error_bound: float) -> Plan:
    points = _points(message, POLICY)
    cells, actions = points['cell'].astype(np.intp), points['action']
    in_order = (np.diff(cells, prepend=-1, append=grid.rows * grid.columns) > 0).all()
    if not in_order or np.count_nonzero(actions <= NO_ACTION) != 1 or actions.max() >= len(ACTIONS):
        raise InputError("it is no policy over the planner's grid")
    q = np.column_stack([points[name] for name in Q_FIELDS])
    return Plan(grid, cells, q, points['value'].copy(), actions.astype(np.int8), error_bound)


def belief_cloud(head: Header, belief: Belief) -> PointCloud2:
    points = _at(belief.positions, BELIEF)
    points['yaw'] = belief.yaws
    points['probability'] = belief.probabilities
    points['deviation'] = belief.deviations
    return _cloud(head, points)


def read_belief(message: Any) -> Belief:
    points = _points(message, BELIEF)
    x, y, yaws, probabilities, deviations = (
        points[name].astype(float) for name in ('x', 'y', 'yaw', 'probability', 'deviation')
    )
    if (
        (probabilities < 0).any()
        or probabilities.sum() > 1.001
        or (deviations < 0).any()
        or (np.hypot(x, y) > MAX_COORDINATE).any()
    ):
        raise InputError('it is no probability distribution over places')
    return Belief(stamp_of(message), x + 1j * y, yaws, probabilities, deviations)


def vectors_cloud(head: Header, policy: VectorPolicy) -> PointCloud2:
    """A row per vector, and a column per point of the policy with the same stamp."""
    points = np.zeros(policy.vectors.shape, VECTORS)
    points['value'], points['action'] = policy.vectors, policy.actions[:, None]
    return _cloud(head, points)


def read_vectors(message: Any, cells: int) -> VectorPolicy:
    points = _points(message, VECTORS)
    if (
        message.width != cells
        or not len(points)
        or not np.isin(points['action'], range(len(ACTIONS))).all()
    ):
        raise InputError("its vectors are not over the policy's cells")
    points = points.reshape(-1, cells)
    return VectorPolicy(points['value'].astype(float), points['action'][:, 0])
