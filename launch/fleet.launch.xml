<launch>
  <!-- Four simulated robots side by side, under /sim/robot1 to /sim/robot4. They do not see each other. -->
  <arg name="map" default="reference" description="A map file, or reference"/>
  <arg name="level" default="velocity" description="grid or velocity"/>

  <group>
    <include file="$(dirname)/sim.launch.xml">
      <arg name="namespace" value="robot1"/>
      <arg name="seed" value="1"/>
    </include>
  </group>
  <group>
    <include file="$(dirname)/sim.launch.xml">
      <arg name="namespace" value="robot2"/>
      <arg name="seed" value="2"/>
    </include>
  </group>
  <group>
    <include file="$(dirname)/sim.launch.xml">
      <arg name="namespace" value="robot3"/>
      <arg name="seed" value="3"/>
    </include>
  </group>
  <group>
    <include file="$(dirname)/sim.launch.xml">
      <arg name="namespace" value="robot4"/>
      <arg name="seed" value="4"/>
    </include>
  </group>
</launch>
