<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS for a gate: on the interface whose address is FOMO_G1_ADDRESS, and on 127.0.0.1. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>g1</transport_id>
        <type>UDPv4</type>
        <maxInitialPeersRange>32</maxInitialPeersRange>
        <interfaceWhiteList>
          <address>${FOMO_G1_ADDRESS}</address>
          <address>127.0.0.1</address>
        </interfaceWhiteList>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="g1" is_default_profile="true">
      <rtps>
        <useBuiltinTransports>false</useBuiltinTransports>
        <userTransports><transport_id>g1</transport_id></userTransports>
        <builtin>
          <initialPeersList>
            <locator><udpv4><address>239.255.0.1</address></udpv4></locator>
            <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
          </initialPeersList>
        </builtin>
        <propertiesPolicy>
          <properties>
            <!-- Fast DDS 3's type objects crash Cyclone DDS 0.10.2, which the G1 runs. -->
            <property><name>fastdds.type_propagation</name><value>disabled</value></property>
          </properties>
        </propertiesPolicy>
      </rtps>
    </participant>
    <!-- Unitree's SDK has a longer SportModeState than unitree_ros2, and a reader whose memory is
         preallocated drops it. These two count only with RMW_FASTRTPS_USE_QOS_FROM_XML=1. -->
    <data_reader profile_name="g1_reader" is_default_profile="true">
      <qos><data_sharing><kind>OFF</kind></data_sharing></qos>
      <historyMemoryPolicy>DYNAMIC_REUSABLE</historyMemoryPolicy>
    </data_reader>
    <data_writer profile_name="g1_writer" is_default_profile="true">
      <qos><data_sharing><kind>OFF</kind></data_sharing></qos>
      <historyMemoryPolicy>PREALLOCATED_WITH_REALLOC</historyMemoryPolicy>
    </data_writer>
  </profiles>
</dds>
