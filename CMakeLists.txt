cmake_minimum_required(VERSION 3.21)
project(preact_nav)

find_package(ament_cmake REQUIRED)
include(cmake/ros_wheels.cmake)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs)

option(INSTALL_PYTHON_PACKAGES "Turn off beside an editable pip install" ON)
if(INSTALL_PYTHON_PACKAGES)
  # In the source tree `profiles` is a link to config/, which would dangle once installed.
  ament_get_python_install_dir(python_dir)
  install(DIRECTORY preact_nav_core preact_nav_ros DESTINATION ${python_dir}
    PATTERN __pycache__ EXCLUDE PATTERN profiles EXCLUDE)
  install(DIRECTORY config/ DESTINATION ${python_dir}/preact_nav_core/settings/profiles)
endif()

foreach(node bag_replay brake follower harness policy recorder referee sandbox sim)
  configure_file(scripts/node.in scripts/${node} @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/scripts/${node} DESTINATION lib/${PROJECT_NAME})
endforeach()
configure_file(scripts/preact-nav.in scripts/preact-nav @ONLY)
install(PROGRAMS ${PROJECT_BINARY_DIR}/scripts/preact-nav DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
if(EXISTS ${PROJECT_SOURCE_DIR}/gazebo)
  install(DIRECTORY gazebo DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
