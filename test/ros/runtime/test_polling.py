import pytest

pytest.importorskip('rclpy')

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from std_msgs.msg import Empty

from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.qos import NEWEST


def test_a_flood_cannot_keep_a_poll_going(network, request):
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-6)  # so that messages come in the midst of a poll
    group, taken, counts = PolledGroup(network.node), [], []
    network.node.create_subscription(Empty, 'flood', taken.append, NEWEST, callback_group=group)
    publisher = network.publisher(Empty, 'flood')
    network.until(publisher.get_subscription_count)
    with ThreadPoolExecutor() as pool:
        flood = pool.submit(lambda: [publisher.publish(Empty()) for _ in range(5000)])
        while not (counts and flood.done()):
            group.poll()
            counts += [len(taken)] if taken else []
            taken.clear()
    assert max(counts) == NEWEST.depth
