loam_library(config USES address functions)
