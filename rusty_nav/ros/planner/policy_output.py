"""What the planner node publishes about its goal and policy."""

from nav_msgs.msg import Path
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from visualization_msgs.msg import Marker

from rusty_nav.parameters import Limits
from rusty_nav.planning.goals import Goal
from rusty_nav.planning.policy import Policy
from rusty_nav.ros.convert import clouds, displays, messages, records
from rusty_nav.ros.convert.records import PlannerState, PolicyLabel
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE


class PolicyOutput:
    def __init__(self, node: RustyNode) -> None:
        self._node = node
        self._arrows_drawn = False
        self.latest: Policy | None = None
        self._label: PolicyLabel | None = None
        self._goal_out = node.advertise(String, 'goal', LATCHED)
        self._policy_out = node.advertise(PointCloud2, 'policy', LATCHED)
        self._arrows_out = node.advertise(Marker, 'policy_arrows', LATCHED)
        self._route_out = node.advertise(Path, 'plan', RELIABLE)
        if node.stack.level == 'grid':
            self._vectors_out = node.advertise(PointCloud2, 'policy_vectors', LATCHED)

    def state(self, goal: Goal | None, limits: Limits | None) -> None:
        self._goal_out.publish(records.write(PlannerState(goal, self._label, limits)))

    def policy(self, policy: Policy, goal_id: str) -> None:
        # The stamp names the policy, so it must differ from the last even if the clock stands.
        stamp = max(self._node.ros_time(), self._label.stamp + 1e-3 if self._label else 0)
        head, plan = messages.header(stamp, self._node.stack.map_frame), policy.plan
        self._policy_out.publish(clouds.policy_cloud(head, plan))
        if policy.vectors:
            self._vectors_out.publish(clouds.vectors_cloud(head, policy.vectors))
        self._label = PolicyLabel(stamp, goal_id, plan.grid, plan.error_bound)
        self.latest, self._arrows_drawn = policy, False

    def draw(self, start: complex | None) -> None:
        """The arrows, and the route from the start, for whoever watches."""
        if self.latest is None:
            return
        head = messages.header(self._node.ros_time(), self._node.stack.map_frame)
        plan = self.latest.plan
        if self._arrows_out.get_subscription_count() and not self._arrows_drawn:
            self._arrows_out.publish(displays.policy_arrows(head, plan))
            self._arrows_drawn = True
        if self._route_out.get_subscription_count():
            self._route_out.publish(
                Path(header=head) if start is None else displays.route(head, plan, start)
            )
