loam_library(base LINKS deps::simdjson deps::utf8proc OpenSSL::Crypto Threads::Threads)
target_link_libraries(loam_base PUBLIC deps::fmt)
