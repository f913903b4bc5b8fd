# A stand-in is built as fomo_msgs is, from the dependencies that its package.xml lists.
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)

ament_package_xml()
set(dependencies ${${PROJECT_NAME}_BUILD_DEPENDS})
foreach(dependency IN LISTS dependencies)
  find_package(${dependency} REQUIRED)
endforeach()

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${dependencies})
ament_package()
