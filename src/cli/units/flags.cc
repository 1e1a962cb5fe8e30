#include "cli/units/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "base/file.h"
#include "base/os/files.h"
#include "base/strings.h"
#include "base/thread.h"
#include "cli/shared_flags.h"
#include "stack/paths.h"

namespace loam::cli {
namespace {

std::string terragrunt_variable(std::string_view flag) {
  std::string name = "TG_";
  for (const char c : flag) name += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return name;
}

/// Reads each flag from the command line, or else from its variable.
class UnitFlags {
 public:
  explicit UnitFlags(Invocation& invocation) : invocation_(invocation) {}

  [[nodiscard]] bool on(std::string_view name) const { return is_unit_flag_on(invocation_, name); }
  [[nodiscard]] std::string text(std::string_view name) const {
    return invocation_.arguments.text(name, invocation_.environment.get(terragrunt_variable(name)));
  }
  [[nodiscard]] std::string path(std::string_view name) const {
    return text(name).empty() ? "" : invocation_.path(text(name));
  }

  [[nodiscard]] std::vector<std::string> all(std::string_view name) const {
    std::vector<std::string> items = invocation_.arguments.all(name);
    const std::string listed = text(name);
    if (!items.empty() || listed.empty()) return items;
    for (const std::string_view item : split(listed, ',')) items.emplace_back(trim(item));
    return items;
  }

  [[nodiscard]] std::int64_t count(std::string_view name, std::int64_t otherwise) const {
    const std::string digits = text(name);
    std::int64_t number = otherwise;
    const char* end = digits.data() + digits.size();
    const auto read = std::from_chars(digits.data(), end, number);
    if (!digits.empty() && (read.ec != std::errc() || read.ptr != end || number < 1))
      refuse(name, "a whole number above zero");
    return number;
  }

  [[nodiscard]] std::map<std::string, std::string> pairs(std::string_view name) const {
    std::map<std::string, std::string> found;
    for (const std::string& item : all(name)) {
      const std::size_t equals = item.find('=');
      if (equals == std::string::npos) refuse(name, "NAME=VALUE");
      found[item.substr(0, equals)] = item.substr(equals + 1);
    }
    return found;
  }

  /// Of the file that the flag names, or else of `usual` if that exists; without comments.
  [[nodiscard]] std::vector<std::string> lines(std::string_view name,
                                               std::string_view usual) const {
    const std::string contents = path(name).empty()
                                     ? read_file_if_present(invocation_.path(usual)).value_or("")
                                     : read_file(path(name));
    std::vector<std::string> found;
    for (const std::string_view line : split(contents, '\n')) {
      if (!trim(line).empty() && !trim(line).starts_with('#')) found.emplace_back(trim(line));
    }
    return found;
  }

  void refuse(std::string_view name, std::string_view expected) const {
    invocation_.diagnostics
        .error("invalid-unit-flag"_code, fmt::format("Invalid --{} option", name))
        .because(fmt::format("It, or {}, must be {}.", terragrunt_variable(name), expected));
  }

 private:
  Invocation& invocation_;
};

std::vector<std::string> read_filters(const UnitFlags& flags) {
  std::vector<std::string> filters = flags.all("filter");
  const auto add = [&](const std::vector<std::string>& items, std::string_view prefix) {
    for (const std::string& item : items) filters.push_back(std::string(prefix) + item);
  };
  if (!flags.on("no-filters-file")) add(flags.lines("filters-file", ".terragrunt-filters"), "");
  add(flags.all("queue-include-dir"), "path=");
  add(flags.all("queue-include-units-reading"), "reading=");
  add(flags.all("queue-exclude-dir"), "!path=");
  add(flags.lines("queue-excludes-file", ".terragrunt-excludes"), "!path=");
  if (flags.on("filter-affected")) filters.emplace_back("[...HEAD]");
  return filters;
}

/// As flags they are unknown, but nothing else would notice their variables.
void refuse_unsupported_variables(Invocation& invocation) {
  for (const char* flag :
       {"auth-provider-cmd", "config", "destroy-dependencies-check", "experiment",
        "experiment-mode", "filter-allow-destroy", "inputs-debug", "report-file"}) {
    const std::string name = terragrunt_variable(flag);
    const std::string value = invocation.environment.get(name);
    if (value.empty() || value == "false" || value == "0") continue;
    invocation.diagnostics
        .error("unsupported-unit-flag"_code, fmt::format("{} is not supported", name))
        .because(fmt::format("Loam does not have Terragrunt's --{}.", flag))
        .fix("Unset the variable, or run Terragrunt with TG_TF_PATH=loam.");
  }
}

/// `--graph` is a filter, from further up.
void select_dependents(const UnitFlags& flags, stack::Options& options) {
  const std::string chosen = flags.path("graph-root");
  const std::string root =
      chosen.empty() ? stack::repository_root(options.directory) : os::real_path(chosen);
  if (root.empty() || !is_within(root, options.directory)) {
    flags.refuse("graph-root", "a folder above this unit, unless that is in a Git repository");
  } else if (stack::unit_file_in(options.directory).empty()) {
    flags.refuse("graph", "used in a unit's folder");
  }
  options.dependents_of = std::exchange(options.directory, root);
  options.all = true;
}

}  // namespace

Flags unit_reading_flags() {
  Flags flags{
      text_flag("working-dir", "DIR", "Run as if started in DIR."),
      text_flag("feature", "NAME=VALUE", "Set a feature block's value. May be repeated."),
      text_flag("source", "PATH", "Take modules from here instead of their source."),
      text_flag("source-map", "SOURCE=OTHER", "The same for one source. May be repeated."),
      switch_flag("source-update", "Ask registries again for what is stored already."),
      text_flag("download-dir", "DIR", "Keep working copies here."),
      text_flag("iam-assume-role", "ARN", "Run as this AWS role, instead of iam_role."),
      text_flag("iam-assume-role-duration", "SECONDS", "How long its session lasts."),
      text_flag("iam-assume-role-session-name", "NAME", "What its session is called."),
      text_flag("iam-assume-role-web-identity-token", "TOKEN",
                "A token, or a file with one, to assume it with."),
      switch_flag("non-interactive", "Never ask; with --all, take apply and destroy as approved.")};
  // These are about Terragrunt's own log, caches and engine, or name what Loam always does.
  for (const char* name :
       {"tf-path", "log-level", "log-format", "log-custom-format", "no-tip", "provider-cache-dir",
        "provider-cache-hostname", "provider-cache-port", "provider-cache-registry-names",
        "provider-cache-token", "cas-clone-depth", "version-manager-file-name"})
    flags.push_back(text_flag(name, "VALUE", ""));
  for (const char* name :
       {"log-disable", "log-show-abs-paths", "no-tips", "provider-cache",
        "no-auto-provider-cache-dir", "no-cas", "dependency-fetch-output-from-state",
        "use-partial-parse-config-cache", "disable-bucket-update", "summary-per-unit",
        "queue-strict-include", "queue-exclude-external", "no-destroy-dependencies-check"}) {
    flags.push_back(switch_flag(name, ""));
  }
  return flags;
}

Flags unit_selecting_flags() {
  return {
      text_flag("filter", "QUERY",
                "Select units by name, ./path/**, reading=FILE and so on; ! leaves out. May be "
                "repeated."),
      text_flag("filters-file", "FILE", "Read queries from here, not .terragrunt-filters."),
      switch_flag("no-filters-file", "Read no file of queries."),
      switch_flag("filter-affected",
                  "The same as --filter '[main...HEAD]', or with Git's init.defaultBranch."),
      text_flag("changed-since", "REF",
                "Keep only units that changed since this Git commit, and their dependents."),
      text_flag("queue-include-dir", "GLOB", "Select these folders. May be repeated."),
      text_flag("queue-exclude-dir", "GLOB", "Leave out these folders. May be repeated."),
      text_flag("queue-excludes-file", "FILE",
                "Leave out the folders listed here, not in .terragrunt-excludes."),
      text_flag("queue-include-units-reading", "FILE", "Select the units that read this file."),
      switch_flag("queue-include-external", "Also select dependencies outside this folder."),
      switch_flag("graph", "Select the unit in this folder, and all that depend on it."),
      text_flag("graph-root", "DIR", "Look for those below DIR, not in the whole Git repository."),
      switch_flag("no-stack-generate", "Use the units of stacks as they are on disk.")};
}

Flags unit_running_flags() {
  return {
      text_flag("parallelism", "N", "Run at most N units at once."),
      switch_flag("queue-ignore-dag-order", "Do not wait for dependencies."),
      switch_flag("queue-ignore-errors", "Run a unit even if its dependency failed."),
      switch_flag("fail-fast", "Start no further unit once one has failed."),
      switch_flag("no-auto-approve", "Ask before applying, even with --non-interactive."),
      switch_flag("no-auto-init", "Do not run init by itself."),
      switch_flag("no-auto-retry", "Do not act on retry blocks."),
      switch_flag("backend-bootstrap", "Create the S3 bucket and lock table if they are missing."),
      switch_flag("backend-require-bootstrap", ""),
      text_flag("out-dir", "DIR", "Save each unit's plan below DIR, or apply it from there."),
      text_flag("json-out-dir", "DIR", "Write each unit's plan below DIR as JSON."),
      text_flag("markdown-out", "FILE", "Write all the plans as one Markdown text."),
      text_flag("html-out", "FILE", "Write all the plans as one web page."),
      switch_flag("tf-forward-stdout", "Do not label standard output."),
      switch_flag("summary-disable", "Leave out the closing table.")};
}

std::vector<std::string> own_flags_first(const Flags& flags,
                                         const std::vector<std::string>& words) {
  const Flags known = combine({flags, view_flags()});
  std::vector<std::string> own;
  std::vector<std::string> wrapped{"--"};
  bool is_all_wrapped = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const Flag* flag = flag_named_by(known, word);
    const bool is_own = wrapped.size() == 1
                            ? word.starts_with('-')
                            : word.starts_with("--") && flag != nullptr && !flag->anywhere;
    if (flag != nullptr && flag->name == "no-color") own.push_back(word);
    if (word == "--" && !is_all_wrapped && wrapped.size() == 1) {
      is_all_wrapped = true;
    } else if (is_own && !is_all_wrapped) {
      own.push_back(word);
      const bool takes_value = flag_awaiting_value(known, word) != nullptr;
      if (takes_value && ++i == words.size()) return own;
      if (takes_value) own.push_back(words[i]);
    } else {
      wrapped.push_back(word);
    }
  }
  own.insert(own.end(), wrapped.begin(), wrapped.end());
  return own;
}

bool is_unit_flag_on(const Invocation& invocation, std::string_view name) {
  const std::string value = ascii_lower(invocation.environment.get(terragrunt_variable(name)));
  return invocation.arguments.on(name, value == "true" || value == "1" || value == "t");
}

std::optional<stack::Options> read_unit_options(Invocation& invocation, bool all) {
  const UnitFlags flags(invocation);
  refuse_unsupported_variables(invocation);
  if (const std::string folder = flags.path("working-dir");
      file_kind(folder) == FileKind::directory) {
    invocation.enter(folder);
  } else if (!folder.empty()) {
    flags.refuse("working-dir", "a folder");
  }
  const auto usual_parallelism =
      static_cast<std::int64_t>(std::max<std::size_t>(8, 2 * core_count()));
  stack::Options options{
      .directory = invocation.directory,
      .environment = invocation.environment,
      .command = {invocation.arguments.operands()},
      .all = all,
      .features = flags.pairs("feature"),
      .source = flags.text("source"),
      .source_map = flags.pairs("source-map"),
      .source_update = flags.on("source-update"),
      .download_directory = flags.path("download-dir"),
      .role = {flags.text("iam-assume-role"), flags.text("iam-assume-role-session-name"),
               flags.text("iam-assume-role-web-identity-token"),
               flags.count("iam-assume-role-duration", 0)},
      .generate_stacks = !flags.on("no-stack-generate"),
      .filters = read_filters(flags),
      .changed_since = invocation.arguments.text("changed-since"),
      .include_external = flags.on("queue-include-external"),
      .parallelism = static_cast<std::size_t>(flags.count("parallelism", usual_parallelism)),
      .ask_first = !flags.on("non-interactive") || flags.on("no-auto-approve"),
      .auto_init = !flags.on("no-auto-init"),
      .auto_retry = !flags.on("no-auto-retry"),
      .bootstrap = flags.on("backend-bootstrap") && !flags.on("backend-require-bootstrap"),
      .ignore_order = flags.on("queue-ignore-dag-order"),
      .ignore_errors = flags.on("queue-ignore-errors"),
      .fail_fast = flags.on("fail-fast"),
      .keep_plans =
          invocation.arguments.has("markdown-out") || invocation.arguments.has("html-out"),
      .plan_directory = flags.path("out-dir"),
      .json_plan_directory = flags.path("json-out-dir")};
  if (flags.on("graph")) select_dependents(flags, options);
  // An unset variable in a pipeline must not select everything.
  if (invocation.arguments.has("changed-since") && options.changed_since.empty())
    flags.refuse("changed-since", "a commit");
  if (options.keep_plans && options.command.name() != "plan")
    flags.refuse(invocation.arguments.has("html-out") ? "html-out" : "markdown-out",
                 "used with plan");
  if (invocation.failed()) return std::nullopt;
  return options;
}

}  // namespace loam::cli
