<?xml version="1.0" encoding="UTF-8"?>
<!-- For ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST, under which ROS adds its own shared memory, of 512 kB whatever the
     buffers are. The one named here comes first, and holds images. -->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>large_shm</transport_id>
        <type>SHM</type>
        <segment_size>16777216</segment_size>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="large_localhost" is_default_profile="true">
      <rtps>
        <userTransports><transport_id>large_shm</transport_id></userTransports>
        <sendSocketBufferSize>8388608</sendSocketBufferSize>
        <listenSocketBufferSize>8388608</listenSocketBufferSize>
      </rtps>
    </participant>
  </profiles>
</dds>
