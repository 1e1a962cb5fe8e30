loam_library(testing USES project render)
