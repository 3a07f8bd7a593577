"""Putting a goal on the map that was given in the odom frame, or in a frame on the robot."""

import math

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import planar
from rusty_nav.planning.goal_keeper import REPEATS_PAUSE
from rusty_nav.planning.goals import GoalRequest
from rusty_nav.sensing.sensors import Sensors
from rusty_nav.world.belief import Belief

BELIEF_LASTS = 2.0  # s


class GoalFrames:
    def __init__(self, map_frame: str, namespace: str, sensors: Sensors) -> None:
        self._namespace = namespace.strip('/') + '/'
        self._map_frame = map_frame
        self._sensors = sensors
        self._smooth_frame: Pose | None = None  # the odometry's own, on the map
        self._heard = -math.inf
        self._last: tuple[GoalRequest, Pose, float] | None = None

    def set_belief(self, belief: Belief, now: float) -> None:
        odometry, self._smooth_frame, self._heard = self._sensors.odometry, None, now
        if belief.certain and odometry:
            self._smooth_frame = belief.pose.then(odometry.at(belief.stamp).inverse())

    def on_map(self, request: GoalRequest, now: float, wall_time: float) -> Pose:
        """A request that is repeated keeps its place, though the robot has moved since."""
        frame = self._map_frame if request.frame is None else request.frame.lstrip('/')
        if self._names(frame, self._map_frame):
            return request.pose
        last = self._last
        if last and last[0] == request and (request.stamp or wall_time - last[2] < REPEATS_PAUSE):
            pose = last[1]
        else:
            origin = self._origin_of(frame, request.stamp)
            if self._smooth_frame is None or abs(now - self._heard) > BELIEF_LASTS:
                raise InputError(f'a goal in {frame!r} needs a certain pose, and there is none')
            pose = self._smooth_frame.then(origin).then(request.pose)
        self._last = request, pose, wall_time
        return pose

    def _names(self, frame: str, ours: str) -> bool:
        """Our own prefix may be there or not. Any other, as in floor2/map, is another place."""
        name = ours.rpartition('/')[2]
        return frame in (ours, name, self._sensors.frames.prefix + name, self._namespace + name)

    def _origin_of(self, frame: str, stamp: float) -> Pose:
        sensors, odometry = self._sensors, self._sensors.odometry
        if odometry and self._names(frame, sensors.motion.frame):
            return odometry.source_frame
        if odometry and sensors.frames.is_on_robot(frame):
            when = min(stamp, odometry.stamp) or odometry.stamp
            return odometry.at(when).then(planar(sensors.frames.on_base(frame, when)))
        raise InputError(f'its frame {frame[:80]!r} cannot be placed in {self._map_frame!r}')
