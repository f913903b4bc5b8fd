# Included after each project() by interfaces.py. The wheels have no rclcpp, so only what rclpy
# loads is built. colcon never reads this file.
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "^[a-z_]+_cpp:")

# Most of a generated file's time goes into its headers, so each library is compiled as one file.
function(compile_as_one_file)
  set(libraries
    generator_c generator_py typesupport_c typesupport_fastrtps_c typesupport_introspection_c)
  list(TRANSFORM libraries PREPEND ${PROJECT_NAME}__rosidl_)
  set_target_properties(${libraries} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

  # But for the type descriptions, whose static names collide. They are data, and run once.
  get_target_property(descriptions ${PROJECT_NAME}__rosidl_generator_c SOURCES)
  list(FILTER descriptions INCLUDE REGEX "__description\\.c$")
  set_source_files_properties(${descriptions}
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
endfunction()
cmake_language(DEFER CALL compile_as_one_file)
