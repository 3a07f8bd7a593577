# Parameters for sim.launch.xml. docs/reference.md lists them all.
# One section serves all four nodes, so that they share one model.
/**:
  ros__parameters:
    slip: 0.2
    policy: qmdp
    sensor: lidar
