loam_library(provisioner USES schema)
