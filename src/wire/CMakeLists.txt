# The messages are generated while configuring, so that the linter needs no build before it.
find_program(PROTOC protoc REQUIRED)
set(generated ${CMAKE_BINARY_DIR}/generated)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS messages.proto)
execute_process(
  COMMAND ${PROTOC} -I ${CMAKE_SOURCE_DIR}/src --cpp_out=${CMAKE_CURRENT_BINARY_DIR}
          wire/messages.proto
  COMMAND_ERROR_IS_FATAL ANY)
foreach(file wire/messages.pb.h wire/messages.pb.cc)
  configure_file(${CMAKE_CURRENT_BINARY_DIR}/${file} ${generated}/${file} COPYONLY)
endforeach()

loam_dependency(protobuf protobuf-lite)
add_library(loam_wire_messages STATIC ${generated}/wire/messages.pb.cc)
set_target_properties(loam_wire_messages PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(loam_wire_messages SYSTEM PUBLIC ${generated})
target_link_libraries(loam_wire_messages PUBLIC deps::protobuf)

loam_library(wire USES base wire_messages LINKS deps::grpc OpenSSL::Crypto)
