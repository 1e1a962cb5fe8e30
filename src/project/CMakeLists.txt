loam_library(project USES backend builtin engine install)
