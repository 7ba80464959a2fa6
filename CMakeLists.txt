cmake_minimum_required(VERSION 3.21)
project(personid)

option(PERSONID_INSTALL_PYTHON "Install personid_ros and its command; pip does that itself" ON)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)

set(message_packages action_msgs builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package ${message_packages})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_packages})
ament_export_dependencies(rosidl_default_runtime)

# Parsing these headers anew for each message would be half of the build's time.
foreach(support cpp introspection_cpp fastrtps_c fastrtps_cpp)
  set(target ${PROJECT_NAME}__rosidl_typesupport_${support})
  if(TARGET ${target})
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <memory> <string> <vector>)
    if(support MATCHES fastrtps)
      target_precompile_headers(${target} PRIVATE <fastcdr/Cdr.h>)
    endif()
  endif()
endforeach()

install(DIRECTORY config examples launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

if(PERSONID_INSTALL_PYTHON)
  ament_python_install_package(personid_ros)
  install(PROGRAMS scripts/personid DESTINATION bin)
  install(PROGRAMS scripts/node scripts/personid DESTINATION lib/${PROJECT_NAME})
endif()

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(pytest test WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" TIMEOUT 1800)
endif()

ament_package()

# ROS wheels from PyPI name two include folders of the machine that built them.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
foreach(target ${imported})
  get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  list(FILTER folders EXCLUDE REGEX "^/opt/python/cp")
  set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
endforeach()

# Do not export our own two: CMake refuses to when NumPy is in .venv, inside the source folder.
set(target ${PROJECT_NAME}__rosidl_generator_py)
get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
list(TRANSFORM folders REPLACE "^/.+" "$<BUILD_INTERFACE:\\0>")
set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
