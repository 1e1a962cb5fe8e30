#include "server/model/spelling.h"

#include "base/strings.h"

namespace loam::server {

bool is_spelling_of(std::string_view given, std::string_view camel_case) {
  return given == camel_case || (given.find('_') != std::string_view::npos &&
                                 replace_all(given, "_", "") == ascii_lower(camel_case));
}

}  // namespace loam::server
