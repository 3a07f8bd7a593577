"""Navigation for a warehouse robot that slips and never knows exactly where it is."""
