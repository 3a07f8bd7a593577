# Parameters for robot.launch.xml. Copy this file, and pass the copy as params_file.
# docs/reference.md lists them all.
/**:
  ros__parameters:
    robot_radius: 0.2       # m, of a circle around the whole robot and its load
    max_speed: 0.4          # m/s
    max_turn_rate: 1.0      # rad/s
    max_acceleration: 0.8   # m/s², no more than the base can really brake at
    base_frame: base_link
    scan_topics: [scan]     # every lidar's
    # cloud_topics: [camera/depth/points]
    # robot_height: 1.0     # m; a cloud's points above this are passed under
