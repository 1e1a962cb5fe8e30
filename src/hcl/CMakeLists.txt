loam_library(hcl USES value)
