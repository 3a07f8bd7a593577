"""Frames, odometry and scans, from a live robot, a bag or a simulation."""
