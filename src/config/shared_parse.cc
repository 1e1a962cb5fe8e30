#include "config/shared_parse.h"

#include <mutex>
#include <utility>

#include "base/hash.h"
#include "base/sharing.h"

namespace loam::config {
namespace {

struct SharedParse {
  std::once_flag once;
  hcl::File file;
  Diagnostics problems;
};

}  // namespace

hcl::File parse_shared(SourcePtr source, Diagnostics& diagnostics) {
  if (!Sharing::is_on()) return hcl::parse_file(std::move(source), diagnostics);
  const auto shared =
      Sharing::slot<SharedParse>("file " + digest(Digest::sha256, source->text()) + source->name());
  std::call_once(shared->once,
                 [&] { shared->file = hcl::parse_file(std::move(source), shared->problems); });
  diagnostics.append(shared->problems);
  return shared->file;
}

}  // namespace loam::config
