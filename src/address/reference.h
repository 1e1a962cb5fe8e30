#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "address/address.h"
#include "hcl/traversal.h"

namespace loam::address {

/// What the start of a traversal names, in the module where it is written.
struct Reference {
  enum class Kind : std::uint8_t {
    variable,  // var.NAME
    local,     // local.NAME
    resource,  // [data.|ephemeral.|resource.]TYPE.NAME[KEY]
    module,    // module.NAME[KEY].OUTPUT
    count,     // count.NAME
    each,      // each.NAME
    path,      // path.NAME
    engine,    // terraform.NAME or tofu.NAME
    self,
  };

  Kind kind = Kind::self;
  std::string name;
  Resource resource;
  InstanceKey key;        // A literal index straight after a resource or module call.
  std::string output;     // The attribute after a module call and its key, if any.
  std::size_t steps = 1;  // Up to the name: the key and output are not counted.
  Range range;            // Of the name, key and output.
};

/// Nothing after adding an error. Does not check that the thing is declared.
[[nodiscard]] std::optional<Reference> read_reference(const hcl::Traversal& traversal,
                                                      Diagnostics& diagnostics);

}  // namespace loam::address
