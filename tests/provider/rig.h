#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <string>
#include <thread>
#include <vector>

#include "base/file.h"
#include "base/strings.h"
#include "provider/plugin_factory.h"
#include "support/support.h"

namespace loam::provider {

/// Runs the tests' provider in a folder of its own, and reads its log of calls.
struct Rig {
  const address::Provider address{"example.com", "loam", "test"};
  test::TemporaryDirectory folder;
  PluginOptions options{
      .plugins = {{address, {TEST_PROVIDER, "h1:test", "1.0.0"}}},
      .cache_directory = folder.path("cache"),
      .working_directory = folder.path(),
      .environment = {{{"TEST_PROVIDER_LOG", folder.path("log")}, {"TMPDIR", folder.path()}}}};
  Diagnostics diagnostics;

  void set(const std::string& name, const std::string& value) {
    options.environment.variables[name] = value;
  }

  /// The lines of the log that start with `verb`, less that word.
  [[nodiscard]] std::vector<std::string> calls(const std::string& verb) const {
    const std::string log = read_file_if_present(folder.path("log")).value_or("");
    std::vector<std::string> found;
    for (const std::string_view line : split(log, '\n')) {
      if (split(line, ' ').front() == verb) found.emplace_back(trim(line.substr(verb.size())));
    }
    return found;
  }

  void await(const std::string& verb) const {
    while (calls(verb).empty()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

  void expect_nothing_left() const {
    for (const std::string& id : calls("start")) EXPECT_NE(::kill(std::stoi(id), 0), 0);
    for (const DirectoryEntry& entry : list_directory(folder.path())) {
      EXPECT_FALSE(entry.name.starts_with("loam-plugin-"));
    }
  }
};

/// An object of the schema with these attributes set.
inline Value object_of(const schema::Schema& schema, const std::vector<Value::Entry>& attributes) {
  const Value empty = schema.block->empty_value();
  std::vector<Value::Entry> entries;
  entries.reserve(empty.size() + attributes.size());
  for (std::size_t i = 0; i < empty.size(); ++i) entries.emplace_back(empty.key(i), empty.at(i));
  entries.insert(entries.end(), attributes.begin(), attributes.end());
  return Value::object(std::move(entries));
}

inline test::Codes codes_of(const Problems& problems) {
  test::Codes codes;
  for (const Problem& problem : problems) codes.push_back(problem.diagnostic.code);
  return codes;
}

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace loam::provider
