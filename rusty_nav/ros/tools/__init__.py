"""The ROS side of the commands."""
