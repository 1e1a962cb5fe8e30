loam_library(codegen USES project)
