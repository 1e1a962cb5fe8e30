#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "provisioner/provisioner.h"
#include "support/support.h"

namespace loam::provisioner {

using Arguments = std::vector<Value::Entry>;
using Lines = std::vector<std::string>;

inline Value text(std::string characters) { return Value::string(std::move(characters)); }

inline Value texts(const Lines& items) {
  std::vector<Value> elements;
  elements.reserve(items.size());
  for (const std::string& item : items) elements.push_back(text(item));
  return Value::list(Type::string(), std::move(elements));
}

/// The value of a block with these arguments; the last of a repeated one wins.
inline Value block_value(const schema::BlockPtr& block, const Arguments& arguments) {
  Arguments entries;
  for (const auto& attribute : block->attributes) {
    entries.emplace_back(attribute.name, Value::null(attribute.type));
  }
  entries.insert(entries.end(), arguments.begin(), arguments.end());
  return Value::object(std::move(entries));
}

/// Runs provisioners in a folder of its own.
class Rig : public testing::Test {
 protected:
  /// The failure's text, or "ok". The output line "cancel" cancels the run.
  std::string provision(std::string_view type, const Arguments& arguments) {
    lines.clear();
    const auto output = [this](std::string_view line) {
      lines.emplace_back(line);
      if (line == "cancel") cancellation.request();
      if (on_line) on_line(line);
    };
    const Value link = connection.empty() ? Value() : block_value(connection_schema(), connection);
    return run({type, block_value(find_schema(type), arguments), link, folder.path(), environment,
                cancellation, output})
        .value_or(Failure{"ok"})
        .message;
  }

  [[nodiscard]] long count(std::string_view line) const { return std::ranges::count(lines, line); }

  test::TemporaryDirectory folder;
  Environment environment{{{"PATH", "/usr/bin:/bin:/usr/sbin"}}};
  Arguments connection;
  Cancellation cancellation;
  std::function<void(std::string_view)> on_line;
  Lines lines;
};

inline testing::AssertionResult mentions(const std::string& whole, std::string_view part) {
  if (whole.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it is: " << whole;
}

}  // namespace loam::provisioner
