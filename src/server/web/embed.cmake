# Builds the web interface into loam_server. Each file in assets/ is served as /assets/NAME.
set(web ${CMAKE_CURRENT_LIST_DIR})
set(type_of.html html)
set(type_of.css css)
set(type_of.js javascript)
set(type_of.svg svg)

file(GLOB assets CONFIGURE_DEPENDS RELATIVE ${web}/assets ${web}/assets/*)
list(FILTER assets INCLUDE REGEX "\\.(html|css|js|svg)$")
set(rows "")
foreach(name IN LISTS assets)
  get_filename_component(extension ${name} LAST_EXT)
  loam_embed(loam_server server/web_${name}.inc ${web}/assets/${name})
  string(APPEND rows
         "{\"/assets/${name}\", {${type_of${extension}},\n#include \"server/web_${name}.inc\"\n}},\n")
endforeach()
file(CONFIGURE OUTPUT ${LOAM_GENERATED}/server/web_assets.inc CONTENT "${rows}" @ONLY)

loam_embed(loam_server server/sign_in_body.inc ${web}/sign_in/body.html)
loam_embed(loam_server server/sign_in_style.inc ${web}/assets/base.css ${web}/sign_in/style.css)
loam_embed(loam_server server/sign_in_script.inc ${web}/sign_in/script.js)
