#include "loam/sdk/harness.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <optional>

#include "base/cancellation.h"
#include "base/os/files.h"
#include "base/os/program.h"
#include "base/process.h"
#include "base/strings.h"
#include "base/thread.h"
#include "call_state.h"
#include "timeouts.h"

namespace loam::sdk {
namespace {

std::string text_of(const Dynamic& value) { return value.as<std::string>().value_or(""); }

std::string existing_path(const std::string& path) {
  if (!os::file_status(path)) throw_io_error("find", path);
  return os::real_path(path);
}

Dynamic find_values(const Dynamic& module, const std::string& address) {
  for (const Dynamic& resource : module["resources"].elements()) {
    if (resource["address"] == address) return resource["values"];
  }
  for (const Dynamic& child : module["child_modules"].elements()) {
    if (Dynamic values = find_values(child, address); !values.is_null()) return values;
  }
  return {};
}

/// Engines wrap their messages, which would get in the way of looking for words.
std::string unwrapped(std::string_view text) {
  std::string line;
  for (const char c : text) {
    const bool is_space = c == ' ' || c == '\n';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : c;
  }
  return line;
}

}  // namespace

/// The folder, and the engine as it runs there.
class Harness::Workspace {
 public:
  explicit Workspace(HarnessOptions options)
      : options_(std::move(options)), environment_(os::process_environment()) {
    if (options_.engine.empty()) options_.engine = environment_.get("LOAM_TEST_ENGINE");
    if (options_.engine.empty()) options_.engine = "loam";
    if (options_.engine.find('/') != std::string::npos)
      options_.engine = existing_path(options_.engine);
    const std::string provider = existing_path(options_.provider);
    constexpr std::string_view prefix = "terraform-provider-";
    const std::string file = file_name(provider);
    if (!file.starts_with(prefix)) {
      throw std::invalid_argument(file + " must be named terraform-provider-NAME");
    }
    const std::string temporary = environment_.get("TMPDIR");
    root_ =
        make_temporary_directory(existing_path(temporary.empty() ? "/tmp" : temporary) + "/loam-");
    directory_ = root_ + "/work";
    create_directories(directory_);
    offer_only(provider, file.substr(prefix.size(), file.find('_') - prefix.size()));
  }

  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] const std::string& directory() const { return directory_; }
  [[nodiscard]] std::string state_path() const { return directory_ + "/terraform.tfstate"; }

  void write(const std::string& configuration) {
    replace_file(directory_ + "/main.tf", configuration);
  }

  ProcessResult run(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), options_.engine);
    Process process({.command = arguments, .directory = directory_, .environment = environment_});
    ProcessResult result;
    Cancellation ended;
    bool timed_out = false;
    {
      const Thread watchdog([&] {
        timed_out = ended.sleep_for(options_.time_limit);
        if (timed_out) process.kill();
      });
      const Thread reader([&] { result.errors = read_all(process.errors().get(), "the engine"); });
      result.output = read_all(process.output().get(), "the engine");
      ended.request();
    }
    result.status = process.wait();
    if (timed_out) fail(join(arguments, " ") + " ran out of time", result);
    return result;
  }

  /// Demands success.
  ProcessResult require(const std::vector<std::string>& arguments) {
    ProcessResult result = run(arguments);
    if (!result.status.succeeded()) fail(arguments.front() + " failed", result);
    if (printed(result).find(detail::mended_summary) != std::string::npos) {
      fail("the provider's result had to be mended", result);
    }
    return result;
  }

  /// Returns the changes, and what the engine said of them.
  std::pair<Changes, ProcessResult> plan() {
    const std::string file = root_ + "/plan";
    ProcessResult result = require({"plan", "-out=" + file});
    Changes changes;
    for (const Dynamic& change : show(file)["resource_changes"].elements()) {
      const Dynamic actions = change["change"]["actions"];
      const std::string action = actions.elements().size() > 1 ? "replace" : text_of(actions[0]);
      if (action != "no-op" && change["mode"] != "ephemeral") {
        changes[text_of(change["address"])] = action;
      }
    }
    return {std::move(changes), std::move(result)};
  }

  void require_empty_plan(const std::string& after) {
    const auto [changes, result] = plan();
    if (!changes.empty()) fail("the plan after " + after + " is not empty", result);
  }

  Dynamic stored_values() {
    return file_kind(state_path()) == FileKind::missing ? Dynamic() : show(state_path())["values"];
  }

  [[nodiscard]] static std::string printed(const ProcessResult& result) {
    return unwrapped(result.output + result.errors);
  }
  [[noreturn]] static void fail(const std::string& what, const ProcessResult& result) {
    throw StepFailed(fmt::format("{}:\n{}{}", what, result.output, result.errors));
  }

  /// The last configuration that applied, or else the last one that was tried.
  std::optional<std::string> applied;
  bool has_succeeded = false;

 private:
  Dynamic show(const std::string& file) {
    return Dynamic::parse_json(require({"show", "-json", file}).output);
  }

  /// An override needs no `init`, and with no other source no engine asks a registry.
  void offer_only(const std::string& provider, const std::string& name) {
    const std::string source = quote_hcl("example.com/under-test/" + name);
    const std::string folder = root_ + "/provider";
    create_directories(folder);
    if (!os::make_symbolic_link(provider, folder + "/" + file_name(provider))) {
      throw_io_error("link to", provider);
    }
    replace_file(
        root_ + "/cli.tfrc",
        fmt::format("provider_installation {{\n  dev_overrides {{\n    {} = {}\n  }}\n}}\n", source,
                    quote_hcl(folder)));
    replace_file(
        directory_ + "/harness.tf",
        fmt::format("terraform {{\n  required_providers {{\n    {} = {{ source = {} }}\n  }}\n}}\n",
                    name, source));
    auto& variables = environment_.variables;
    std::erase_if(variables, [](const auto& variable) {
      return variable.first.starts_with("TF_") && !variable.first.starts_with("TF_LOG");
    });
    for (const char* command : {"plan", "apply", "destroy", "import", "show"}) {
      variables[fmt::format("TF_CLI_ARGS_{}", command)] = "-no-color";
    }
    variables["TF_CLI_CONFIG_FILE"] = root_ + "/cli.tfrc";
    variables["TF_INPUT"] = "0";
    variables["CHECKPOINT_DISABLE"] = "1";
    for (const auto& [key, value] : options_.environment) variables[key] = value;
  }

  HarnessOptions options_;
  Environment environment_;
  std::string root_;
  std::string directory_;
};

Harness::Harness(HarnessOptions options)
    : workspace_(std::make_unique<Workspace>(std::move(options))) {}

Harness::~Harness() {
  try {
    destroy();
    remove_tree(workspace_->root());
  } catch (const std::exception& error) {
    fmt::print(stderr, "Objects may be left. Their state is in {}, as {}\n", directory(),
               error.what());
  }
}

const std::string& Harness::directory() const { return workspace_->directory(); }

Harness::Changes Harness::plan(const std::string& configuration) {
  workspace_->write(configuration);
  return workspace_->plan().first;
}

std::string Harness::apply(const std::string& configuration) {
  workspace_->write(configuration);
  if (!workspace_->has_succeeded) workspace_->applied = configuration;
  const ProcessResult result = workspace_->require({"apply", "-auto-approve"});
  workspace_->applied = configuration;
  workspace_->has_succeeded = true;
  workspace_->require_empty_plan("the apply");
  return Workspace::printed(result);
}

std::string Harness::apply_failing(const std::string& configuration) {
  workspace_->write(configuration);
  if (!workspace_->has_succeeded) workspace_->applied = configuration;
  const ProcessResult result = workspace_->run({"apply", "-auto-approve"});
  if (result.status.succeeded()) Workspace::fail("the apply should have failed", result);
  return Workspace::printed(result);
}

void Harness::import(const std::string& address, const std::string& id,
                     const std::vector<std::string>& unreadable) {
  const Dynamic expected = state(address);
  if (expected.is_null()) throw StepFailed(address + " must be applied before it is imported");
  const std::string kept = read_file(workspace_->state_path());
  const auto restore = [&] { replace_file(workspace_->state_path(), kept, 0600); };
  try {
    workspace_->write(workspace_->applied.value_or(""));
    workspace_->require({"state", "rm", address});
    workspace_->require({"import", address, id});
    const Dynamic imported = state(address);
    for (const std::string& name : expected.keys()) {
      const bool skipped =
          name == detail::timeouts_block || std::ranges::count(unreadable, name) != 0;
      if (skipped || imported[name] == expected[name]) continue;
      throw StepFailed(fmt::format("importing {} gave another value for {}", address, name));
    }
    if (unreadable.empty() && expected[detail::timeouts_block].is_null()) {
      workspace_->require_empty_plan("the import");
    }
  } catch (...) {
    restore();
    throw;
  }
  restore();
}

void Harness::destroy() {
  const auto stored = read_file_if_present(workspace_->state_path());
  if (!stored || stored->empty() || Dynamic::parse_json(*stored)["resources"].elements().empty())
    return;
  workspace_->write(workspace_->applied.value_or(""));
  const ProcessResult result = workspace_->run({"destroy", "-auto-approve"});
  if (!result.status.succeeded()) Workspace::fail("destroy failed", result);
}

Dynamic Harness::state(const std::string& address) {
  return find_values(workspace_->stored_values()["root_module"], address);
}

Dynamic Harness::output(const std::string& name) {
  return workspace_->stored_values()["outputs"][name]["value"];
}

}  // namespace loam::sdk
