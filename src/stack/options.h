#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/environment.h"
#include "stack/command_line.h"

namespace loam::stack {

/// An AWS role that a unit runs as. There is none if `arn` is empty.
struct Role {
  std::string arn;
  std::string session_name;
  std::string web_identity_token;  // Or the path of a file that holds it.
  std::int64_t seconds = 0;

  /// Equal for roles whose credentials may be shared.
  [[nodiscard]] std::string key() const {
    return arn + '\0' + session_name + '\0' + web_identity_token + '\0' + std::to_string(seconds);
  }
};

/// What is asked of a tree. Paths are absolute.
struct Options {
  std::string directory;
  Environment environment;
  CommandLine command;
  bool all = false;  // Every unit below `directory`, instead of the one in it.

  // How units are read.
  std::map<std::string, std::string> features;
  std::string source;
  std::map<std::string, std::string> source_map;
  bool source_update = false;
  std::string download_directory;
  Role role;  // What it sets wins over a unit's own.
  bool generate_stacks = true;

  // Which of them run.
  std::vector<std::string> filters;
  std::string changed_since;
  std::string dependents_of;  // If set, keeps only the unit in this folder and its dependents.
  bool include_external = false;

  // How they run.
  std::size_t parallelism = 1;
  bool ask_first = false;  // Plans the tree and asks, before it is applied.
  bool auto_init = true;
  bool auto_retry = true;
  bool bootstrap = false;
  bool ignore_order = false;
  bool ignore_errors = false;
  bool fail_fast = false;
  bool keep_plans = false;
  std::string plan_directory;
  std::string json_plan_directory;
};

}  // namespace loam::stack
