<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS as it comes, but a caller on another host finds a node at once, not up to 3 s later. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <participant profile_name="lan" is_default_profile="true">
      <rtps>
        <builtin>
          <discovery_config>
            <leaseAnnouncement><sec>0</sec><nanosec>150000000</nanosec></leaseAnnouncement>
          </discovery_config>
        </builtin>
      </rtps>
    </participant>
  </profiles>
</dds>
