"""The qualities of service that our topics use."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

RELIABLE = QoSProfile(depth=10)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Best effort matches any publisher, and over a poor link a lost message holds up no later one.
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
SENSOR = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
ALL_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SHARED_SENSOR = QoSProfile(depth=400, reliability=ReliabilityPolicy.BEST_EFFORT)  # many publishers
SCANS = QoSProfile(depth=8, reliability=ReliabilityPolicy.BEST_EFFORT)  # lidars may share a topic
NEWEST_WHOLE = QoSProfile(depth=1)
