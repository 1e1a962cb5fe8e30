#pragma once

#include <string_view>

// Plans come from code that is not trusted, so they are read in a confined process of their own,
// where one that is malformed or explodes in size cannot harm the worker.
namespace loam::server::worker {

/// As a program's first argument, asks it to call `run_digest`.
inline constexpr std::string_view digest_argument = "--digest-plans";
/// Reads and writes the files below in the working directory. Gives the exit status.
[[nodiscard]] int run_digest();

namespace digest_file_name {
/// JSON: `secrets`; `folder`, where the run was; `plans` and `reviewed`, each a file by unit.
inline constexpr const char* request = "request";
/// A stored `Preview`. It has `counts`; as `source_paths` the root module's local modules, from
/// there; and a `basis` with only its `folder`, unless no other checkout can apply the plans.
inline constexpr const char* summary = "summary";
inline constexpr const char* json = "json";
inline constexpr const char* html = "html";
inline constexpr const char* markdown = "markdown";
/// A JSON array of the outputs that hold a secret, named as in `ApplyResults`.
inline constexpr const char* secret_outputs = "secret-outputs";
inline constexpr const char* changes = "changes";
inline constexpr const char* drifts = "drifts";
inline constexpr const char* difference = "difference";  // Empty if the changes are the same.
}  // namespace digest_file_name

}  // namespace loam::server::worker
