"""Simulated robots and sites, and the closed loop without ROS."""
