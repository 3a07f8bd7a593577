"""Gazebo's half of the bridge. It runs on Gazebo's own Python, and speaks in lines of JSON.

It prints what the robot senses, and reads commands as [speed, turn rate].
"""

import json
import math
import sys
import threading

from gz.msgs11.contacts_pb2 import Contacts
from gz.msgs11.laserscan_pb2 import LaserScan
from gz.msgs11.odometry_pb2 import Odometry
from gz.msgs11.twist_pb2 import Twist
from gz.transport14 import Node

printing = threading.Lock()


def tell(topic, message, **fields):
    stamp = message.header.stamp.sec + message.header.stamp.nsec * 1e-9
    with printing:
        print(json.dumps({'topic': topic, 'stamp': stamp, **fields}), flush=True)


def tell_pose(topic, message):
    place, turn = message.pose.position, message.pose.orientation
    tell(topic, message, pose=[place.x, place.y, 2 * math.atan2(turn.z, turn.w)])


def tell_scan(scan):
    angles = [scan.angle_min, scan.angle_step]
    tell(
        'scan', scan, angles=angles, limits=[scan.range_min, scan.range_max], ranges=[*scan.ranges]
    )


def tell_contacts(contacts):
    if any('site' in each.collision1.name + each.collision2.name for each in contacts.contact):
        tell('contact', contacts)


def main():
    node = Node()
    node.subscribe(Odometry, '/odom', lambda message: tell_pose('odom', message))
    node.subscribe(Odometry, '/truth', lambda message: tell_pose('truth', message))
    node.subscribe(LaserScan, '/scan', tell_scan)
    node.subscribe(Contacts, '/contacts', tell_contacts)
    commands = node.advertise('/cmd_vel', Twist)
    for line in sys.stdin:
        command = Twist()
        command.linear.x, command.angular.z = json.loads(line)
        commands.publish(command)


if __name__ == '__main__':
    main()
