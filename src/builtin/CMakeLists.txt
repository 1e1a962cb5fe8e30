loam_library(builtin USES provider state)
