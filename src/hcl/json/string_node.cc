#include "hcl/json/string_node.h"

#include "hcl/native/parser.h"

namespace loam::hcl {

const Embedded& JsonStringNode::read(Reading& reading, ScanMode mode) const {
  std::call_once(reading.made, [&] {
    auto embedded = std::make_unique<Embedded>();
    // Escapes shift the columns after them a little, but never the line.
    const Input input{constant.as_string(), range.file, range.begin + 1};
    embedded->expression = parse_input(input, mode, embedded->arena, embedded->diagnostics);
    reading.embedded = std::move(embedded);
  });
  return *reading.embedded;
}

}  // namespace loam::hcl
