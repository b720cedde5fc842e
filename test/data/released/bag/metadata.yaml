rosbag2_bagfile_information:
  version: 5
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 1000000000
  duration:
    nanoseconds: 4166666667
  message_count: 26
  topics_with_message_count:
  - topic_metadata:
      name: /preact_nav/recording
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: '- {history: 1, depth: 1, reliability: 1, durability:
        1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
    message_count: 1
  - topic_metadata:
      name: /tf_static
      type: tf2_msgs/msg/TFMessage
      serialization_format: cdr
      offered_qos_profiles: '- {history: 1, depth: 1, reliability: 1, durability:
        1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
    message_count: 1
  - topic_metadata:
      name: /odom
      type: nav_msgs/msg/Odometry
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 6
  - topic_metadata:
      name: /tf
      type: tf2_msgs/msg/TFMessage
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 6
  - topic_metadata:
      name: /camera/camera_info
      type: sensor_msgs/msg/CameraInfo
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 6
  - topic_metadata:
      name: /camera/image_raw/compressed
      type: sensor_msgs/msg/CompressedImage
      serialization_format: cdr
      offered_qos_profiles: ''
    message_count: 6
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - bag_0.mcap
  files:
  - path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1000000000
    duration:
      nanoseconds: 4166666667
    message_count: 26
