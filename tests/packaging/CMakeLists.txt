add_test(NAME make_install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install ${CMAKE_BINARY_DIR})
add_test(NAME packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages ${CMAKE_BINARY_DIR})
set_tests_properties(packages PROPERTIES SKIP_RETURN_CODE 77)
# `cmake --install` writes its manifest into the build folder.
set_tests_properties(make_install packages PROPERTIES RESOURCE_LOCK installing)

foreach(shell bash zsh fish)
  add_test(NAME completion_${shell}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/completion ${CMAKE_BINARY_DIR} ${shell})
  set_tests_properties(completion_${shell} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
