# The one type that /tf carries, for a ROS 2 that lacks tf2_msgs, as the wheels do. `make setup` builds it only then.
# A type is known on the wire by its name and its fields, so this one talks to any tf2 node.
cmake_minimum_required(VERSION 3.21)
project(tf2_msgs)

find_package(ament_cmake REQUIRED)
include(../ros_wheels.cmake)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME} msg/TFMessage.msg DEPENDENCIES geometry_msgs)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
