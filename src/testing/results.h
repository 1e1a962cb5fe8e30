#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

namespace loam::testing {

/// A group has the greatest status of its members.
enum class Status : std::uint8_t {
  skip,
  pass,
  fail,   // An assertion is false. Later runs go on.
  error,  // Anything else is wrong. The file's later runs are skipped.
};
[[nodiscard]] std::string_view status_name(Status status);
/// As people see it: an error is a failure too.
[[nodiscard]] std::string_view verdict(Status status);

struct RunResult {
  std::string name;
  Status status = Status::skip;
  Diagnostics diagnostics;
  std::string shown;  // The plan or state as the view has written it, with `-verbose`.
  bool applies = true;
  std::chrono::duration<double> duration{};
};

struct FileResult {
  std::string name;
  Status status = Status::pass;
  std::vector<RunResult> runs;
};

struct Summary {
  Status status = Status::pass;
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t errored = 0;
  std::size_t skipped = 0;

  static Summary of(std::span<const FileResult> files);
  /// "Success!", "Failure!", or empty if nothing ran; and what follows that.
  [[nodiscard]] std::string_view headline() const;
  [[nodiscard]] std::string counts() const;
};

/// An object that the clean-up has not destroyed.
struct Leftover {
  std::string address;
  std::string deposed;
};

/// What became of one of a file's states at the end.
struct Cleanup {
  std::string file;
  std::string run;  // The last that applied to the state.
  Diagnostics diagnostics;
  std::vector<Leftover> left;
  std::vector<std::string> in_flight;  // Being created when Loam was stopped, so they may exist.
  std::string saved_as;                // The state file that holds `left`.
};

/// The results in the JUnit XML format: a suite for each file and a case for each run.
[[nodiscard]] std::string junit_xml(std::span<const FileResult> files);

}  // namespace loam::testing
