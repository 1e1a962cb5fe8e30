#include "lockfile/lockfile.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/file.h"
#include "base/strings.h"
#include "base/text_input.h"
#include "hcl/parse.h"

namespace loam::lockfile {
namespace {

void refuse(std::string summary, const Range& range, std::string cause, Diagnostics& diagnostics) {
  diagnostics.error("invalid-lock-file"_code, std::move(summary))
      .at(range)
      .because(std::move(cause))
      .fix("Restore the lock file from version control, or delete this block and run loam init.");
}

/// Empty for anything but a string.
std::string string_in(const hcl::Expression& expression, Diagnostics& diagnostics) {
  return std::string(hcl::evaluate_constant(expression, diagnostics).as_string());
}

std::optional<address::Provider> read_address(const hcl::Block& block, Diagnostics& diagnostics) {
  const auto provider = address::Provider::parse(block.labels[0]);
  if (provider && !provider->is_builtin() && provider->text() == block.labels[0]) return *provider;
  refuse("Invalid provider source address", block.label_ranges[0],
         "A lock names an installable provider in full: HOST/NAMESPACE/TYPE, in lower case.",
         diagnostics);
  return std::nullopt;
}

void read_hashes(const hcl::Expression& list, Entry& entry, Diagnostics& diagnostics) {
  const auto items = hcl::as_list(list);
  if (!items || items->empty()) {
    refuse("Invalid provider hash set", hcl::range_of(list),
           "hashes must be a list with at least one checksum, or be left out.", diagnostics);
    return;
  }
  for (const hcl::Expression* item : *items) {
    std::string hash = string_in(*item, diagnostics);
    if (const std::size_t colon = hash.find(':'); colon == 0 || colon == std::string::npos) {
      refuse("Invalid provider hash string", hcl::range_of(*item),
             "A checksum is a string that starts with its scheme, such as \"h1:\".", diagnostics);
    }
    entry.hashes.insert(std::move(hash));
  }
}

/// OpenTofu orders some prereleases (`rc1` and `rc.2`) unlike semantic versioning, so either goes.
bool is_in_normal_form(const std::string& text, const std::string& normal) {
  if (text == normal) return true;
  if (std::ranges::count(text, '-') < 2) return false;
  const std::string ours = " " + normal;
  const std::string theirs = " " + text;
  return std::ranges::is_permutation(split(ours, ','), split(theirs, ','));
}

/// OpenTofu refuses all but the normal form, so a file with another would work only here.
std::string read_constraints(const hcl::Expression& expression, Diagnostics& diagnostics) {
  const std::size_t errors = diagnostics.error_count();
  const Value value = hcl::evaluate_constant(expression, diagnostics);
  if (diagnostics.error_count() != errors) return {};
  std::string text(value.as_string());
  const auto parsed = VersionConstraints::parse(text);
  std::string cause;
  if (!value.is_present() || !value.is(TypeKind::string)) {
    cause = "constraints must be a string, or be left out.";
  } else if (!parsed) {
    cause = fmt::format("These constraints are malformed: {}.", parsed.error().message);
  } else if (!is_in_normal_form(text, parsed->text())) {
    cause =
        fmt::format("A lock file has these constraints in normal form: {}.", quote(parsed->text()));
  } else {
    return text;
  }
  diagnostics.error("invalid-lock-file"_code, "Invalid provider version constraints")
      .at(hcl::range_of(expression))
      .because(std::move(cause))
      .fix("Correct this line, or delete it: it is only a record, and selects no version.");
  return {};
}

Entry read_entry(const hcl::Block& block, Diagnostics& diagnostics) {
  const hcl::Content content =
      block.body->content({{{"version", true}, {"constraints"}, {"hashes"}}}, diagnostics);
  Entry entry;
  if (const auto* version = content.find("version")) {
    const std::string text = string_in(*version->expression, diagnostics);
    if (const auto parsed = Version::parse(text); parsed && parsed->text() == text) {
      entry.version = *parsed;
    } else {
      refuse("Invalid provider version number", hcl::range_of(*version->expression),
             "A locked version has all three numbers, such as \"1.2.0\".", diagnostics);
    }
  }
  if (const auto* constraints = content.find("constraints")) {
    entry.constraints = read_constraints(*constraints->expression, diagnostics);
  }
  if (const auto* hashes = content.find("hashes")) {
    read_hashes(*hashes->expression, entry, diagnostics);
  }
  return entry;
}

}  // namespace

Locks parse(SourcePtr source, Diagnostics& diagnostics) {
  // The opening comment would take in the whole file, and init would then choose versions afresh.
  if (source->text().find("\rprovider") != std::string_view::npos) {
    diagnostics.error("invalid-lock-file"_code, "Invalid line endings")
        .because(fmt::format("{} has lines that end in a carriage return alone.", file_name))
        .fix("Save it with LF or CRLF line endings, or restore it from version control.");
    return {};
  }
  std::size_t errors = diagnostics.error_count();
  const hcl::File file = hcl::parse_native(std::move(source), diagnostics);
  if (diagnostics.error_count() != errors) return {};
  // `module` blocks are reserved for later engines, and ignored by all so far.
  const hcl::BodyRules rules{{}, {{"provider", {"source"}}, {"module", {"path"}}}};
  Locks locks;
  for (const hcl::Block& block : file.body->content(rules, diagnostics).blocks) {
    if (block.type != "provider") continue;
    errors = diagnostics.error_count();
    const auto provider = read_address(block, diagnostics);
    Entry entry = read_entry(block, diagnostics);
    if (diagnostics.error_count() != errors) continue;
    if (!locks.try_emplace(*provider, std::move(entry)).second) {
      refuse("Duplicate provider lock", block.header,
             fmt::format("{} is locked twice, perhaps after a merge.", provider->text()),
             diagnostics);
    }
  }
  return locks;
}

Locks load(const std::string& directory, Diagnostics& diagnostics) {
  const std::string path = resolve_path(directory, file_name);
  if (file_kind(path) == FileKind::missing) return {};
  SourcePtr source = read_source(path, std::string(file_name), diagnostics);
  return source ? parse(std::move(source), diagnostics) : Locks();
}

std::string to_text(const Locks& locks) {
  std::string text =
      "# This file is maintained automatically by \"tofu init\".\n"
      "# Manual edits may be lost in future updates.\n";
  for (const auto& [provider, entry] : locks) {
    text += fmt::format("\nprovider \"{}\" {{\n", provider.text());
    if (entry.constraints.empty()) {
      text += fmt::format("  version = \"{}\"\n", entry.version.text());
    } else {
      text += fmt::format("  version     = \"{}\"\n  constraints = {}\n", entry.version.text(),
                          quote_hcl(entry.constraints));
    }
    if (!entry.hashes.empty()) {
      text += "  hashes = [\n";
      for (const std::string& hash : entry.hashes)
        text += fmt::format("    {},\n", quote_hcl(hash));
      text += "  ]\n";
    }
    text += "}\n";
  }
  return text;
}

void save(const std::string& directory, const Locks& locks) {
  replace_file(resolve_path(directory, file_name), to_text(locks));
}

bool same_selections(const Locks& a, const Locks& b) {
  return std::ranges::equal(a, b, [](const auto& left, const auto& right) {
    return left.first == right.first && left.second.version == right.second.version &&
           left.second.hashes == right.second.hashes;
  });
}

}  // namespace loam::lockfile
