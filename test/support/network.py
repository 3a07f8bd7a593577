"""Real node processes and a probe node that talks to them, isolated as a simulation is."""

import fcntl
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rclpy
from rcl_interfaces.srv import ListParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from rusty_nav.ros.runtime.isolation import inside, is_inside, isolate, remap_arguments
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE
from support.worlds import ROOT

DOMAINS = range(40, 100)
NAME = 'test'
HOME = inside(NAME)
TIMEOUT = 90.0
COMMAND = [sys.executable, '-c', 'from rusty_nav.cli.main import main; main()']


def claim_domain():
    """A domain that no other test on this machine has, and the lock that keeps it so."""
    first = time.time_ns() // 1000 % len(DOMAINS)
    for domain in [*DOMAINS[first:], *DOMAINS[:first]]:
        lock = Path(tempfile.gettempdir(), f'rusty_nav_domain_{os.getuid()}_{domain}').open('w')  # noqa: SIM115
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return domain, lock
        except BlockingIOError:
            lock.close()
    raise RuntimeError('no ROS domain is free')


class Process(subprocess.Popen):
    def __init__(self, command, environment):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        super().__init__(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=self._log, stderr=self._log
        )

    @property
    def output(self):
        return Path(self._log.name).read_text(errors='replace')

    def stop(self, number=signal.SIGINT):
        self.send_signal(number)
        try:
            return self.wait(20)
        finally:
            self.kill()


class Network:
    def __init__(self, discovery=None):
        """A wider range of discovery is only for use inside network namespaces of one's own."""
        self._discovery = discovery

    def __enter__(self):
        domain, self._lock = claim_domain()
        os.environ.setdefault('AMENT_PREFIX_PATH', sys.prefix)
        self._isolating = isolate(NAME)
        if self._discovery:
            os.environ['ROS_AUTOMATIC_DISCOVERY_RANGE'] = self._discovery
        self.environment = {**os.environ, 'ROS_DOMAIN_ID': str(domain)}
        self._context, self.processes, self._publishers = rclpy.Context(), [], {}
        rclpy.init(
            args=['probe', *self._isolating],
            context=self._context,
            domain_id=domain,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        self.node = rclpy.create_node('probe', context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.send_signal(signal.SIGINT)
        for process in self.processes:
            process.stop()
        self._executor.shutdown()
        self.node.destroy_node()
        rclpy.shutdown(context=self._context)
        self._lock.close()

    def run(self, command, environment=None):
        self.processes.append(
            Process([str(part) for part in command], environment or self.environment)
        )
        return self.processes[-1]

    def start(self, executable, *arguments, namespace='', prefix=(), **parameters):
        """Run a node in HOME, or in a namespace inside it that shares its /tf."""
        command = [*prefix, sys.executable, ROOT / 'scripts' / 'nodes' / executable]
        command += remap_arguments({'__ns': f'{HOME}/{namespace}'.rstrip('/')})
        command += [*self._isolating, '--ros-args', *arguments]
        for name, value in parameters.items():
            command += ['-p', f'{name}:={value}']
        return self.run(command)

    def collect(self, kind, topic, qos=RELIABLE, convert=lambda message: message):
        """A list that grows as messages come."""
        received = []
        self.node.create_subscription(
            kind, topic, lambda message: received.append(convert(message)), qos
        )
        return received

    def records(self, topic):
        return self.collect(String, topic, LATCHED, lambda message: json.loads(message.data))

    def publisher(self, kind, topic, qos=RELIABLE):
        if topic not in self._publishers:
            assert is_inside(self.node.resolve_topic_name(topic)), f"{topic} could be a robot's"
            self._publishers[topic] = self.node.create_publisher(kind, topic, qos)
        return self._publishers[topic]

    def send(self, topic, message, subscribers=1, qos=RELIABLE):
        publisher = self.publisher(type(message), topic, qos)
        self.until(lambda: publisher.get_subscription_count() >= subscribers)
        publisher.publish(message)

    def hand_over(self, topic, message, qos=RELIABLE):
        """Send a message once, and wait until the localization node has dealt with it."""
        if topic not in self._publishers:
            self.publisher(type(message), topic, qos)
            # That node has found a publisher once it answers a client which was made after it.
            self._catch_up()
        self.send(topic, message, qos=qos)
        self._catch_up()

    def _catch_up(self):
        self.call(ListParameters, 'localization/list_parameters', ListParameters.Request())

    def repeat(self, topic, message, condition):
        """Publish until the condition holds. A subscriber may find us later than we find it."""
        publisher = self.publisher(type(message), topic)
        timer = self.node.create_timer(0.2, lambda: publisher.publish(message))
        try:
            return self.until(condition)
        finally:
            self.node.destroy_timer(timer)

    def call(self, kind, name, request):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        futures = [client.call_async(request)]
        timer = self.node.create_timer(0.3, lambda: futures.append(client.call_async(request)))
        self.until(lambda: any(future.done() for future in futures))
        self.node.destroy_timer(timer)
        self.node.destroy_client(client)
        return next(future.result() for future in futures if future.done())

    def until(self, condition, timeout=TIMEOUT):
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError('\n'.join(process.output[-2000:] for process in self.processes))
            self._executor.spin_once(timeout_sec=0.02)
        return result

    def exit_code(self, process):
        self.until(lambda: process.poll() is not None)
        return process.returncode


def summary_in(process):
    return json.loads(re.findall(r'\{.*\}', process.output)[-1])
