loam_library(engine USES config event functions provider provisioner)
