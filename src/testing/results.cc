#include "testing/results.h"

#include <fmt/core.h>

#include <algorithm>

namespace loam::testing {

std::string_view status_name(Status status) {
  switch (status) {
    case Status::skip: return "skip";
    case Status::pass: return "pass";
    case Status::fail: return "fail";
    case Status::error: break;
  }
  return "error";
}

std::string_view verdict(Status status) { return status_name(std::min(status, Status::fail)); }

Summary Summary::of(std::span<const FileResult> files) {
  Summary summary{files.empty() ? Status::pass : Status::skip};
  for (const FileResult& file : files) {
    summary.status = std::max(summary.status, file.status);
    const auto count = [&](Status status) {
      return static_cast<std::size_t>(std::ranges::count(file.runs, status, &RunResult::status));
    };
    summary.passed += count(Status::pass);
    summary.failed += count(Status::fail);
    summary.errored += count(Status::error);
    summary.skipped += count(Status::skip);
  }
  return summary;
}

std::string_view Summary::headline() const {
  if (status < Status::pass) return "";
  return status == Status::pass ? "Success!" : "Failure!";
}

std::string Summary::counts() const {
  const std::string done = status < Status::pass
                               ? "Executed 0 tests"
                               : fmt::format(" {} passed, {} failed", passed, failed + errored);
  return skipped == 0 ? done + "." : fmt::format("{}, {} skipped.", done, skipped);
}

}  // namespace loam::testing
