loam_library(backend USES state schema encryption functions net LINKS deps::zlib)
