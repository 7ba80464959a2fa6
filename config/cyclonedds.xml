<?xml version="1.0" encoding="UTF-8"?>
<!--
  Holds Cyclone DDS to this computer, for any number of programs. Give it to every ROS program
  with CYCLONEDDS_URI.
-->
<CycloneDDS xmlns="https://cdds.io/config">
  <Domain>
    <General>
      <Interfaces>
        <!-- Linux does multicast on the loopback interface, though it does not say so. -->
        <NetworkInterface address="127.0.0.1" multicast="true"/>
      </Interfaces>
      <AllowMulticast>spdp</AllowMulticast>
    </General>
    <Discovery>
      <!-- Programs without multicast have few ports to share. Take none, and call them all. -->
      <ParticipantIndex>none</ParticipantIndex>
      <MaxAutoParticipantIndex>62</MaxAutoParticipantIndex>
      <Peers>
        <Peer address="127.0.0.1"/>
      </Peers>
      <SPDPInterval>1s</SPDPInterval>
    </Discovery>
  </Domain>
</CycloneDDS>
