<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS drops most best-effort images with its default shared-memory segment of 512 kB.
  The nodes apply this file themselves. Give it to a camera driver with
  FASTRTPS_DEFAULT_PROFILES_FILE, or from Kilted on FASTDDS_DEFAULT_PROFILES_FILE. The driver then
  gets the `subnet` profile, which is Fast DDS's default but for the segment and the receive buffer.
  Linux caps that at net.core.rmem_max.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>every_interface</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>4194304</receiveBufferSize>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>loopback</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>4194304</receiveBufferSize>
      <!-- Every participant that one ROS domain has ports for. -->
      <maxInitialPeersRange>120</maxInitialPeersRange>
      <interfaceWhiteList>
        <address>127.0.0.1</address>
      </interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>

  <participant profile_name="subnet" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>shared_memory</transport_id>
        <transport_id>every_interface</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>

  <participant profile_name="local" is_default_profile="false">
    <rtps>
      <userTransports>
        <transport_id>shared_memory</transport_id>
        <transport_id>loopback</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <builtin>
        <!-- Naming a unicast locator turns multicast off. -->
        <metatrafficUnicastLocatorList>
          <locator>
            <udpv4>
              <address>127.0.0.1</address>
            </udpv4>
          </locator>
        </metatrafficUnicastLocatorList>
        <initialPeersList>
          <locator>
            <udpv4>
              <address>127.0.0.1</address>
            </udpv4>
          </locator>
        </initialPeersList>
        <!-- A program that discovers by multicast finds these nodes only when they announce. -->
        <discovery_config>
          <leaseAnnouncement>
            <sec>1</sec>
          </leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
