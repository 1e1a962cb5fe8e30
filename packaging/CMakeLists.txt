# What `cmake --install` puts under the prefix, beside the SDK. `installable` builds it all.
set(here ${CMAKE_CURRENT_BINARY_DIR})

# Installs what `loam ARGUMENT...` prints.
function(loam_install_output folder name)
  add_custom_command(OUTPUT ${name} DEPENDS loam VERBATIM
                     COMMAND env -i $<TARGET_FILE:loam> ${ARGN} > ${name})
  install(FILES ${here}/${name} DESTINATION ${folder})
  set(made ${made} ${name} PARENT_SCOPE)
endfunction()

loam_install_output(share/man/man1 loam.1 metadata man)
loam_install_output(share/zsh/site-functions _loam completion zsh)
loam_install_output(share/fish/vendor_completions.d loam.fish completion fish)
loam_install_output(share/bash-completion/completions loam.bash completion bash)

get_property(linked GLOBAL PROPERTY LOAM_LINKED_FILES)
foreach(runtime libstdc++.a libgcc.a)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${runtime}
                  OUTPUT_VARIABLE file OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(EXISTS ${file})
    list(APPEND linked ${file})
  endif()
endforeach()
list(APPEND linked ${OPENSSL_CRYPTO_LIBRARY})
add_custom_command(OUTPUT NOTICES DEPENDS gather-notices ${linked} VERBATIM
                   COMMENT "Gathering the notices of the linked libraries"
                   COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gather-notices NOTICES ${linked})

add_custom_target(installable ALL DEPENDS ${made} NOTICES)
add_dependencies(installable loam_sdk terraform-provider-files)

install(TARGETS loam DESTINATION bin)
install(PROGRAMS loam-demo DESTINATION bin)
install(FILES loam-demo.1 DESTINATION share/man/man1)
install(TARGETS terraform-provider-files DESTINATION lib/loam)
install(FILES ${here}/NOTICES ../README.md DESTINATION share/doc/loam)
install(DIRECTORY ../docs DESTINATION share/doc/loam)
install(PROGRAMS ../examples/demo/run DESTINATION share/loam/demo)
install(FILES ../examples/demo/main.tf DESTINATION share/loam/demo)
install(DIRECTORY ../examples DESTINATION share/doc/loam
        REGEX "/(\\.terraform|\\.loam|node_modules|__pycache__)$|\\.tfstate" EXCLUDE)

# Last, so that it lists everything: `make uninstall` then needs no build.
install(CODE [[
  string(REPLACE "${CMAKE_INSTALL_PREFIX}/" "" files "${CMAKE_INSTALL_MANIFEST_FILES}")
  list(JOIN files "\n" files)
  file(WRITE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share/loam/installed-files" "${files}\n")
]])
