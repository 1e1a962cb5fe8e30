loam_library(server USES project render stack)
include(web/embed.cmake)
