"""A ROS domain of one's own: real node processes, and a probe node that talks to them."""

import fcntl
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE
from support.worlds import ROOT

DOMAINS = range(40, 100)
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
    def __enter__(self):
        domain, self._lock = claim_domain()
        os.environ.setdefault('AMENT_PREFIX_PATH', sys.prefix)
        os.environ.setdefault('ROS_AUTOMATIC_DISCOVERY_RANGE', 'LOCALHOST')
        self.environment = {**os.environ, 'ROS_DOMAIN_ID': str(domain)}
        self._context, self.processes, self._publishers = rclpy.Context(), [], {}
        rclpy.init(
            args=[],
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

    def run(self, command):
        self.processes.append(Process([str(part) for part in command], self.environment))
        return self.processes[-1]

    def start(self, executable, *arguments, namespace='', prefix=(), **parameters):
        command = [
            *prefix,
            sys.executable,
            ROOT / 'scripts' / 'nodes' / executable,
            '--ros-args',
            *arguments,
        ]
        for name, value in parameters.items():
            command += ['-p', f'{name}:={value}']
        return self.run([*command, '-r', f'__ns:=/{namespace}'])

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
            self._publishers[topic] = self.node.create_publisher(kind, topic, qos)
        return self._publishers[topic]

    def send(self, topic, message, subscribers=1, qos=RELIABLE):
        publisher = self.publisher(type(message), topic, qos)
        self.until(lambda: publisher.get_subscription_count() >= subscribers)
        publisher.publish(message)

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
        futures = []
        timer = self.node.create_timer(0.3, lambda: futures.append(client.call_async(request)))
        self.until(lambda: any(future.done() for future in futures))
        self.node.destroy_timer(timer)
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
