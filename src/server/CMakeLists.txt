loam_library(server USES project render stack)
