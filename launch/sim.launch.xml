<launch>
  <arg name="map" default="reference" description="A map file, or reference"/>
  <arg name="level" default="auto" description="grid or velocity; auto is grid on text and MovingAI maps"/>
  <arg name="params_file" default="$(find-pkg-share rusty_nav)/config/sim.yaml" description="Parameters for all nodes"/>
  <arg name="namespace" default="" description="A namespace inside /sim"/>
  <arg name="seed" default="0" description="Seed of the random numbers"/>
  <arg name="episodes" default="0" description="End after so many episodes; 0 runs on"/>
  <arg name="fast" default="false" description="Run as fast as the nodes answer"/>
  <arg name="rviz" default="false" description="Start RViz"/>

  <group>
    <include file="$(dirname)/isolate.launch.py"/>

    <node pkg="rusty_nav" exec="simulator" output="screen" on_exit="shutdown">
      <param from="$(var params_file)"/>
      <param name="map" value="$(var map)" type="str"/>
      <param name="level" value="$(var level)"/>
      <param name="seed" value="$(var seed)"/>
      <param name="episodes" value="$(var episodes)"/>
      <param name="fast" value="$(var fast)"/>
    </node>
    <node pkg="rusty_nav" exec="planner" output="screen" on_exit="shutdown">
      <param from="$(var params_file)"/>
      <param name="map" value="$(var map)" type="str"/>
      <param name="level" value="$(var level)"/>
      <param name="use_sim_time" value="$(var fast)"/>
    </node>
    <node pkg="rusty_nav" exec="localization" output="screen" on_exit="shutdown">
      <param from="$(var params_file)"/>
      <param name="map" value="$(var map)" type="str"/>
      <param name="level" value="$(var level)"/>
      <param name="use_sim_time" value="$(var fast)"/>
    </node>
    <node pkg="rusty_nav" exec="controller" output="screen" on_exit="shutdown">
      <param from="$(var params_file)"/>
      <param name="map" value="$(var map)" type="str"/>
      <param name="level" value="$(var level)"/>
      <param name="use_sim_time" value="$(var fast)"/>
    </node>
    <node pkg="rviz2" exec="rviz2" args="-d $(find-pkg-share rusty_nav)/config/rusty_nav.rviz" on_exit="shutdown" if="$(var rviz)">
      <param name="use_sim_time" value="$(var fast)"/>
    </node>
  </group>
</launch>
