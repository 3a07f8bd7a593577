<launch>
  <arg name="map" default="" description="A map file, or reference [reference]"/>
  <arg name="level" default="" description="grid or velocity; auto is grid on text and MovingAI maps [auto]"/>
  <arg name="params_file" default="$(find-pkg-share rusty_nav)/config/sim.yaml" description="Parameters for all nodes"/>
  <arg name="namespace" default="" description="A namespace inside /sim"/>
  <arg name="seed" default="" description="Seed of the random numbers [0]"/>
  <arg name="episodes" default="" description="End after so many episodes; 0 runs on [0]"/>
  <arg name="fast" default="" description="Run as fast as the nodes answer [false]"/>
  <arg name="rviz" default="false" description="Start RViz"/>

  <!-- A node lets launch.NAME override NAME from the file, unless it is empty. -->
  <group>
    <include file="$(dirname)/isolate.launch.py"/>
    <set_parameter name="map" value="reference"/>
    <set_parameter name="level" value="auto"/>
    <set_parameter name="fast" value="false"/>

    <node pkg="rusty_nav" exec="simulator" output="screen" on_exit="shutdown">
      <param from="$(var params_file)"/>
      <param name="launch.map" value="$(var map)" type="str"/>
      <param name="launch.level" value="$(var level)" type="str"/>
      <param name="launch.seed" value="$(var seed)" type="str"/>
      <param name="launch.episodes" value="$(var episodes)" type="str"/>
      <param name="launch.fast" value="$(var fast)" type="str"/>
    </node>
    <node pkg="rusty_nav" exec="planner" output="screen" on_exit="shutdown">
      <param from="$(var params_file)"/>
      <param name="launch.map" value="$(var map)" type="str"/>
      <param name="launch.level" value="$(var level)" type="str"/>
      <param name="launch.fast" value="$(var fast)" type="str"/>
    </node>
    <node pkg="rusty_nav" exec="localization" output="screen" on_exit="shutdown">
      <param from="$(var params_file)"/>
      <param name="launch.map" value="$(var map)" type="str"/>
      <param name="launch.level" value="$(var level)" type="str"/>
      <param name="launch.fast" value="$(var fast)" type="str"/>
    </node>
    <node pkg="rusty_nav" exec="controller" output="screen" on_exit="shutdown">
      <param from="$(var params_file)"/>
      <param name="launch.map" value="$(var map)" type="str"/>
      <param name="launch.level" value="$(var level)" type="str"/>
      <param name="launch.fast" value="$(var fast)" type="str"/>
    </node>
    <node pkg="rviz2" exec="rviz2" args="-d $(find-pkg-share rusty_nav)/config/rusty_nav.rviz" on_exit="shutdown" if="$(var rviz)">
      <param name="use_sim_time" value="$(equals '$(var fast)' true)"/>
    </node>
  </group>
</launch>
