"""The controller node. It acts on the belief, and says on `status` what it is doing."""

import math
from typing import Any

from std_msgs.msg import String

from rusty_nav.control.status import Activity, Status
from rusty_nav.ros.controller.velocity import VelocityControl
from rusty_nav.ros.convert import records
from rusty_nav.ros.gridworld.controller import GridControl
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import LATCHED

STATUS_PERIOD = 0.5  # s, when nothing changes


class ControllerNode(RustyNode):
    def __init__(self, **options: Any) -> None:
        super().__init__('controller', **options)
        self._status_out = self.advertise(String, 'status', LATCHED)
        self.status = Status(Activity.IDLE, 'starting', None)
        self._said = -math.inf
        level = GridControl if self.stack.level == 'grid' else VelocityControl
        self._level = level(self, self._say)

    def close(self) -> None:
        self._level.close()
        super().close()

    def _say(self, status: Status) -> None:
        if status != self.status or abs(self.now() - self._said) >= STATUS_PERIOD:
            self.status, self._said = status, self.now()
            self._status_out.publish(records.write(status))
            self.report(*status.report())
