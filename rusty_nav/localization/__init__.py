"""Odometry, scans, the cell filter and the pose filter."""
