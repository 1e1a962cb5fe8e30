#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "cli/command.h"
#include "server/client/client.h"

// What `loam deployments`, `revisions` and `previews` share.
namespace loam::cli::remote {

/// What a command's operand names.
enum class Subject : std::uint8_t { none, deployment, revision, preview };

/// A command's link to a server.
struct Remote {
  Invocation& invocation;
  const Arguments& arguments;
  const server::client::Client& client;
  std::string location;  // "projects/P/locations/L"
  std::string name;      // Of the subject. Empty if the operand may be left out, and is.

  /// From an id or a full name. Empty after an error.
  [[nodiscard]] std::string name_of(std::string_view collection, std::string_view given) const;
  /// A command line that does something with a record, on this server.
  [[nodiscard]] std::string command_for(std::string_view verb, std::string_view record) const;

  [[nodiscard]] bool wants_json() const;
  void print(const Json& json, std::string_view text) const;
  /// A line on standard error.
  void notice(std::string_view line) const;
  /// True without asking, unless there is a terminal. Reports a no.
  [[nodiscard]] bool confirmed(const std::string& question) const;

  /// Prints what `listing_flags` select of the subject's, or else the location's, `collection`.
  int list(const std::string& collection, std::string (*as_text)(const Json&),
           server::client::Paging defaults = {}) const;
  /// Saves what a signed link gives in the file `-file` with `extension`, for its owner's eyes.
  void save_link(const Json& link, std::string_view extension) const;
};

using Body = int (*)(const Remote&);
int run_on_server(Invocation& invocation, Subject subject, Body body);

/// For `Command::run`.
template <Subject subject, Body body>
int on_server(Invocation& invocation) {
  return run_on_server(invocation, subject, body);
}

/// Adds the flags that all have. Each may follow the operand.
[[nodiscard]] Flags flags(std::initializer_list<Flags> groups = {});
[[nodiscard]] Flags listing_flags();

/// The body of each `describe`.
int describe(const Remote& remote);

void report_misuse(Diagnostics& diagnostics, std::string cause, std::string fix);

}  // namespace loam::cli::remote
