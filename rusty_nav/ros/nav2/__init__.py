"""Nav2's interfaces. Only these nodes need nav2_msgs."""
