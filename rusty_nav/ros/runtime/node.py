"""What all our nodes have in common: parameters, guarded subscriptions and diagnostics."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from rusty_nav.errors import InputError, printable
from rusty_nav.parameters import NODE_GROUPS, ROBOT_SIZE, Limits, MapFiles, Stack
from rusty_nav.ros.runtime.declaring import declare
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.qos import RELIABLE
from rusty_nav.sensing.frames import UnlinkedFrameError, same_frame

DIAGNOSTICS = '/diagnostics'
OK, WARN = DiagnosticStatus.OK, DiagnosticStatus.WARN
COMPLAINT_LASTS = 3.0  # s
TRANSFORMS_GRACE = 1.0  # s for the transforms to arrive, before their lack is a fault
LOG_GAP = 2.0  # s before the same text is logged again
MAX_TEXT = 300
LOGGED = (*MapFiles.settings(), 'base_frame', *ROBOT_SIZE, *Limits.settings())


class RustyNode(Node):
    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True, **options)
        self.role = name
        self.values = declare(self, NODE_GROUPS[name])
        self.stack = Stack.pick(self.values)
        self.finished = False
        self.on_simulated_time = bool(self.get_parameter('use_sim_time').value)
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._worker = ThreadPoolExecutor(1)
        self._state, self._logged = (OK, 'starting'), dict[str, float]()
        self._complaints: dict[str, tuple[float, str]] = {}
        self._diagnostics = self.advertise(DiagnosticArray, DIAGNOSTICS, RELIABLE)
        self.every(1.0, self._publish_diagnostics)

    def close(self) -> None:
        """Called once at the end, while ROS is still open."""
        self._worker.shutdown(cancel_futures=True)

    def log_settings(self, files: list[str]) -> None:
        """So that a wrong or missing file shows before the robot moves."""
        used = [f'{name} {self.values[name]!r}' for name in LOGGED if name in self.values]
        source = ' and '.join(files) or 'no parameter file'
        self.get_logger().info(printable(f'started with {source}: {", ".join(used)}'))

    def now(self) -> float:
        """Seconds for measuring ages. Unlike the system's time, it never jumps."""
        return self.ros_time() if self.on_simulated_time else time.monotonic()

    def ros_time(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def every(self, seconds: float, callback: Callable[[], None]) -> Any:
        return self.create_timer(seconds, callback, clock=self._steady_clock)

    def submit(self, work: Callable[[], Any]) -> Future[Any]:
        return self._worker.submit(work)

    def advertise(self, kind: type, topic: str, qos: QoSProfile) -> Any:
        """A publisher without event handlers, which rclpy would poll each time that it wakes."""
        return self.create_publisher(
            kind, topic, qos, event_callbacks=PublisherEventCallbacks(use_default_callbacks=False)
        )

    def listen(
        self,
        kind: type,
        topic: str,
        handler: Callable[[Any], None],
        qos: QoSProfile,
        polled: PolledGroup | None = None,
    ) -> Any:
        """Subscribe. A message that the handler refuses is dropped, and the reason reported."""

        refused_since = math.inf

        def guarded(message: Any) -> None:
            nonlocal refused_since
            try:
                handler(message)
                refused_since = math.inf
            except InputError as error:
                refused_since = min(refused_since, time.monotonic())
                waited = time.monotonic() - refused_since
                if waited > TRANSFORMS_GRACE or not isinstance(error, UnlinkedFrameError):
                    self.complain(topic, f'dropped a message on {topic}: {error}')

        events = SubscriptionEventCallbacks(
            use_default_callbacks=qos.reliability == ReliabilityPolicy.RELIABLE
        )
        try:
            return self.create_subscription(
                kind, topic, guarded, qos, callback_group=polled, event_callbacks=events
            )
        except InvalidTopicNameException:
            raise InputError(f'{topic!r} is no valid name of a topic') from None

    def check_map_frame(self, frame: str) -> None:
        if not same_frame(frame, self.stack.map_frame):
            raise InputError(f'its frame is {frame!r}, not {self.stack.map_frame!r}')

    def complain(self, subject: str, text: str) -> None:
        """Report a fault. It stays in the diagnostics for a few seconds after it happens."""
        is_new = self.complaint(subject) is None
        self._complaints[subject] = time.monotonic(), printable(text[:MAX_TEXT])
        if is_new:
            self.get_logger().warning(self._complaints[subject][1])

    def complaint(self, subject: str) -> str | None:
        when, text = self._complaints.get(subject, (-COMPLAINT_LASTS, ''))
        return text if text and time.monotonic() - when < COMPLAINT_LASTS else None

    def report(self, text: str, fine: bool = True) -> None:
        """Say what the node is doing, or why it cannot."""
        state = OK if fine else WARN, printable(text[:MAX_TEXT])
        if state == self._state:
            return
        self._state, now = state, time.monotonic()
        self._logged = {kind: when for kind, when in self._logged.items() if now - when < LOG_GAP}
        if (kind := ''.join(filter(str.isalpha, text))) not in self._logged:
            self._logged[kind] = now
            self.get_logger().info(state[1])
            self._publish_diagnostics()

    def _publish_diagnostics(self) -> None:
        complaints = {
            subject: text for subject in self._complaints if (text := self.complaint(subject))
        }
        status = DiagnosticStatus(
            level=WARN if complaints else self._state[0],
            name=self.get_fully_qualified_name(),
            message='; '.join([self._state[1], *complaints.values()]),
            hardware_id=self.get_namespace(),
            values=[KeyValue(key=subject, value=text) for subject, text in complaints.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)
