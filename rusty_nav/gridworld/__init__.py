"""The grid level's cell filter, robots and loop."""
