# Installs the SDK, with the parts of Loam that it uses, as the CMake package LoamSdk.
include(CMakePackageConfigHelpers)

# Adds what `target` links, at any depth: Loam's libraries to `own_libraries`, and the file names
# of the system's to `system_libraries`. The package finds those anew, so it holds no path.
function(loam_collect_links target)
  get_target_property(links ${target} INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "/lib[^/,;]+\\.(a|so)" files "${links}")
  list(TRANSFORM files REPLACE "^/" "")
  list(APPEND system_libraries ${files})
  string(REGEX MATCHALL "(loam_|deps::)[a-z0-9_]+" targets "${links}")
  foreach(linked IN LISTS targets)
    if(TARGET ${linked} AND NOT linked IN_LIST own_libraries)
      if(linked MATCHES "^loam_")
        list(APPEND own_libraries ${linked})
      endif()
      loam_collect_links(${linked})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES system_libraries)
  set(own_libraries ${own_libraries} PARENT_SCOPE)
  set(system_libraries ${system_libraries} PARENT_SCOPE)
endfunction()

set(own_libraries loam_sdk)
loam_collect_links(loam_sdk)

file(STRINGS packages.txt sdk_packages REGEX "^[a-z]")
list(JOIN sdk_packages " " sdk_packages)

configure_package_config_file(cmake/LoamSdkConfig.cmake.in LoamSdkConfig.cmake
                              INSTALL_DESTINATION lib/cmake/LoamSdk)
write_basic_package_version_file(LoamSdkConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS ${own_libraries} ARCHIVE DESTINATION lib/loam-sdk COMPONENT sdk)
install(DIRECTORY include/loam DESTINATION include COMPONENT sdk)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/LoamSdkConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/LoamSdkConfigVersion.cmake
        DESTINATION lib/cmake/LoamSdk COMPONENT sdk)
