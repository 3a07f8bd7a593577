<launch>
  <!-- Localization alone, in AMCL's place beside a map server. -->
  <arg name="params_file" default="$(find-pkg-share rusty_nav)/config/robot.yaml" description="The node's parameters"/>
  <arg name="namespace" default="" description="The robot's namespace"/>
  <arg name="own_tf" default="false" description="The robot's tf topics are inside its namespace"/>
  <arg name="use_sim_time" default="" description="Follow /clock"/>

  <!-- A node lets launch.NAME override NAME from the file, unless it is empty. -->
  <group>
    <push-ros-namespace namespace="/$(var namespace)"/>
    <set_remap from="/tf" to="tf" if="$(var own_tf)"/>
    <set_remap from="/tf_static" to="tf_static" if="$(var own_tf)"/>

    <node pkg="rusty_nav" exec="localization" output="screen" respawn="true" respawn_delay="1.0">
      <param from="$(var params_file)"/>
      <param name="launch.use_sim_time" value="$(var use_sim_time)" type="str"/>
      <remap from="pose" to="amcl_pose"/>
    </node>
  </group>
</launch>
