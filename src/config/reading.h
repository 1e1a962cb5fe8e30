#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/semver.h"
#include "config/module.h"

// Turns blocks into a `Module`, for `config` and for test files. A block of an override file is
// read onto the declaration that it overrides, so each reader sets only what its block holds.
namespace loam::config {

/// One file being read into a module.
struct Reading {
  Module& module;
  Diagnostics& diagnostics;
  bool overriding = false;
};

/// The `terraform` blocks that one set of files has held so far: all ordinary files of a module,
/// or one override file.
struct Settings {
  std::vector<hcl::Attribute> required_versions;
  Range required_providers;
  Range backend;
  Range encryption;
};

void read_settings(const hcl::Block& block, Settings& settings, Reading& reading);
void check_required_version(const hcl::Attribute& attribute, Diagnostics& diagnostics);
void read_required_providers(const hcl::Block& block, Reading& reading);
void read_variable(const hcl::Block& block, Reading& reading);
void read_locals(const hcl::Block& block, Reading& reading);
void read_output(const hcl::Block& block, Reading& reading);
void read_resource(const hcl::Block& block, Reading& reading);
void read_check(const hcl::Block& block, Reading& reading);
void read_call(const hcl::Block& block, Reading& reading);
void read_provider(const hcl::Block& block, Reading& reading);
void read_moved(const hcl::Block& block, Reading& reading);
void read_removed(const hcl::Block& block, Reading& reading);
void read_import(const hcl::Block& block, Reading& reading);
/// Once all files are read.
void check_imports(const Module& module, Diagnostics& diagnostics);

void read_resource_lifecycle(const hcl::Block& block, Resource& resource, Reading& reading);
[[nodiscard]] Provisioner read_provisioner(const hcl::Block& block, Reading& reading);
/// For what runs at destroy time, when other objects may be gone.
void check_destroy_references(const hcl::Body& body, Diagnostics& diagnostics);

// The rest is shared by the readers.

/// The summaries of the two ways in which a declaration can be out of place.
struct Misplaced {
  std::string_view duplicate;
  std::string_view without_base;
};
void report_duplicate(std::string_view summary, const Range& second, const Range& first,
                      Diagnostics& diagnostics);
void report_missing_base(std::string_view summary, const Range& range, Diagnostics& diagnostics);

/// The entry to read a block onto: a new one, or the one that it overrides. After an error it is
/// `spare`, so that the block's own mistakes are still found.
template <typename Map, typename T = typename Map::mapped_type>
T& declare(Map& map, const typename Map::key_type& key, T& spare, const Range& range,
           const Misplaced& summaries, Reading& reading) {
  spare.range = range;
  if (reading.overriding) {
    const auto base = map.find(key);
    if (base != map.end()) return base->second;
    report_missing_base(summaries.without_base, range, reading.diagnostics);
    return spare;
  }
  const auto [entry, is_new] = map.try_emplace(key);
  if (is_new) {
    entry->second.range = range;
    return entry->second;
  }
  report_duplicate(summaries.duplicate, range, entry->second.range, reading.diagnostics);
  return spare;
}

/// Whether this is the first block of its kind, which `first` then remembers.
bool is_first(const hcl::Block& block, Range& first, std::string_view summary,
              Diagnostics& diagnostics);
void report_reserved_block(const hcl::Block& block, std::string_view parent,
                           Diagnostics& diagnostics);
void check_name(std::string_view name, const Range& range, std::string_view summary,
                Diagnostics& diagnostics);
bool check_provider_name(std::string_view name, const Range& range, Diagnostics& diagnostics);

/// The value as a known, non-null value of a primitive type; nothing after adding an error.
[[nodiscard]] std::optional<Value> require_primitive(const Value& value, Type type,
                                                     const Range& range, Diagnostics& diagnostics);
/// These leave `target` alone if the argument is absent or wrong.
bool read_constant(const hcl::Attribute* attribute, std::string& target, Diagnostics& diagnostics);
bool read_constant(const hcl::Attribute* attribute, bool& target, Diagnostics& diagnostics);
void read_expression(const hcl::Attribute* attribute, const Expression*& target);
[[nodiscard]] std::optional<VersionConstraints> read_version_constraints(
    const Value& value, VersionConstraints::Dialect dialect, const Range& range,
    Diagnostics& diagnostics);

/// Empty after an error.
[[nodiscard]] std::vector<const Expression*> read_list(const Expression& expression,
                                                       Diagnostics& diagnostics);
/// Null after an error.
[[nodiscard]] const hcl::Traversal* read_traversal(const Expression& expression,
                                                   Diagnostics& diagnostics);
/// The same, but also takes the quoted form of Terraform 0.11, with a warning.
[[nodiscard]] const hcl::Traversal* read_maybe_quoted(const Expression& expression,
                                                      Reading& reading);
void read_depends_on(const hcl::Content& content, Traversals& target, Reading& reading);
[[nodiscard]] std::optional<ProviderReference> read_provider_reference(const Expression& expression,
                                                                       Reading& reading);
/// Adds nothing after an error that leaves the block without both its arguments.
void read_condition(const hcl::Block& block, std::vector<Condition>& conditions, Reading& reading);

/// Takes `count` and `for_each` from the content; `enabled` must be set already.
void read_repetition(const hcl::Content& content, Repetition& repetition, Reading& reading);
/// Sets `target` to what is left of a block beside its meta-arguments, with the content of its `_`
/// block, on top of what `target` holds.
void read_own_body(const hcl::Content& content, hcl::BodyPtr& target, Diagnostics& diagnostics);

}  // namespace loam::config
