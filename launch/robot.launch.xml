<launch>
  <arg name="map" default="" description="The site's map file; with none here or in params_file, a map server's"/>
  <arg name="keepout" default="" description="A keep-out mask in Nav2's format"/>
  <arg name="params_file" default="$(find-pkg-share rusty_nav)/config/robot.yaml" description="Parameters for all nodes"/>
  <arg name="scan" default="scan" description="The lidar's topic"/>
  <arg name="odom" default="odom" description="The odometry's topic"/>
  <arg name="cmd_vel" default="cmd_vel" description="The topic that the base takes commands on"/>
  <arg name="namespace" default="" description="The robot's namespace"/>
  <arg name="own_tf" default="false" description="The robot's tf topics are inside its namespace"/>
  <arg name="use_sim_time" default="" description="Follow /clock"/>
  <arg name="one_process" default="false" description="Run the three nodes as one process"/>
  <arg name="planner" default="true" description="false if the planner runs on another computer"/>
  <arg name="nav2_action" default="false" description="Serve Nav2's navigate_to_pose action"/>
  <arg name="rviz" default="false" description="Start RViz"/>

  <!-- A node lets launch.NAME override NAME from the file, unless it is empty. -->
  <group>
    <push-ros-namespace namespace="/$(var namespace)"/>
    <set_remap from="/tf" to="tf" if="$(var own_tf)"/>
    <set_remap from="/tf_static" to="tf_static" if="$(var own_tf)"/>
    <set_remap from="scan" to="$(var scan)"/>
    <set_remap from="odom" to="$(var odom)"/>
    <set_remap from="cmd_vel" to="$(var cmd_vel)"/>

    <node pkg="rusty_nav" exec="stack" output="screen" respawn="true" respawn_delay="1.0" if="$(and $(var one_process) $(var planner))">
      <param from="$(var params_file)"/>
      <param name="launch.map" value="$(var map)" type="str"/>
      <param name="launch.keepout" value="$(var keepout)" type="str"/>
      <param name="launch.use_sim_time" value="$(var use_sim_time)" type="str"/>
    </node>
    <group unless="$(and $(var one_process) $(var planner))">
      <node pkg="rusty_nav" exec="planner" output="screen" respawn="true" respawn_delay="1.0" if="$(var planner)">
        <param from="$(var params_file)"/>
        <param name="launch.map" value="$(var map)" type="str"/>
        <param name="launch.keepout" value="$(var keepout)" type="str"/>
        <param name="launch.use_sim_time" value="$(var use_sim_time)" type="str"/>
      </node>
      <node pkg="rusty_nav" exec="localization" output="screen" respawn="true" respawn_delay="1.0">
        <param from="$(var params_file)"/>
        <param name="launch.use_sim_time" value="$(var use_sim_time)" type="str"/>
      </node>
      <node pkg="rusty_nav" exec="controller" output="screen" respawn="true" respawn_delay="1.0">
        <param from="$(var params_file)"/>
        <param name="launch.use_sim_time" value="$(var use_sim_time)" type="str"/>
      </node>
    </group>
    <node pkg="rusty_nav" exec="navigate_to_pose" output="screen" respawn="true" respawn_delay="1.0" if="$(var nav2_action)">
      <param from="$(var params_file)"/>
      <param name="launch.use_sim_time" value="$(var use_sim_time)" type="str"/>
    </node>
    <node pkg="rviz2" exec="rviz2" args="-d $(find-pkg-share rusty_nav)/config/rusty_nav.rviz" if="$(var rviz)">
      <param name="use_sim_time" value="$(equals '$(var use_sim_time)' true)"/>
    </node>
  </group>
</launch>
