loam_library(upgrade USES codegen project render stack)
