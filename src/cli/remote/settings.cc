#include "cli/remote/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/strings.h"
#include "cli/download_bars.h"
#include "server/client/pack.h"
#include "server/client/setting_files.h"

namespace loam::cli::remote {
namespace {

class SettingsReader {
 public:
  SettingsReader(const Remote& remote, server::Settings& settings, bool creates_resources)
      : remote_(remote),
        arguments_(remote.arguments),
        diagnostics_(remote.invocation.diagnostics),
        settings_(settings),
        blueprint_(settings.terraform_blueprint),
        creates_resources_(creates_resources) {}

  std::optional<std::vector<std::string>> read() {
    read_git_source();
    read_inputs();
    read_external_values();
    read_environment();
    if (takes("labels", "labels")) settings_.labels = pairs("labels");
    if (takes("annotations", "annotations")) settings_.annotations = pairs("annotations");
    if (takes("worker-pool", "workerPool")) settings_.worker_pool = arguments_.text("worker-pool");
    if (takes("tf-version-constraint", "tfVersionConstraint")) {
      settings_.tf_version_constraint = arguments_.text("tf-version-constraint");
    }
    read_local_source();
    if (diagnostics_.has_errors() || declined_) return std::nullopt;
    return std::move(mask_);
  }

 private:
  /// Whether the flag is given, in which case `field` joins the mask.
  bool takes(std::string_view flag, std::string field) {
    if (!arguments_.has(flag)) return false;
    if (std::ranges::count(mask_, field) == 0) mask_.push_back(std::move(field));
    return true;
  }

  /// A new source replaces one of either kind.
  bool takes_source(std::string_view flag) {
    return takes(flag, "terraformBlueprint.gitSource") &&
           takes(flag, "terraformBlueprint.uploadSource");
  }

  /// An item is never quoted back, as it may be a secret.
  server::TextMap pairs(std::string_view flag) {
    server::TextMap pairs;
    for (const std::string& item : list_items(arguments_, flag)) {
      const std::size_t equals = item.find('=');
      if (equals == 0 || equals == std::string::npos) {
        report_misuse(diagnostics_, fmt::format("An item of -{} is not KEY=VALUE.", flag),
                      fmt::format("Part items by commas. If a value has one, choose another "
                                  "separator: -{}='^;^a=1,2;b=3'.",
                                  flag));
        break;
      }
      pairs[item.substr(0, equals)] = item.substr(equals + 1);
    }
    return pairs;
  }

  void read_git_source() {
    server::GitSource git{.repo = arguments_.text("git-source-repo"),
                          .directory = arguments_.text("git-source-directory"),
                          .ref = arguments_.text("git-source-ref")};
    // The server has another working directory.
    if (git.repo.starts_with('.')) git.repo = remote_.invocation.path(git.repo);
    if (!takes_source("git-source-repo")) {
      const bool moves = takes("git-source-directory", "terraformBlueprint.gitSource.directory");
      if (!takes("git-source-ref", "terraformBlueprint.gitSource.ref") && !moves) return;
    }
    blueprint_.git_source = std::move(git);
  }

  void read_local_source() {
    if (!takes_source("local-source")) {
      for (const char* flag : {"ignore-file", "local-source-directory"}) {
        if (!arguments_.has(flag)) continue;
        report_misuse(diagnostics_, fmt::format("-{} is about an uploaded folder.", flag),
                      "Give -local-source=DIR too.");
      }
      return;
    }
    const std::string given = arguments_.text("local-source");
    const std::string folder = remote_.invocation.path(given);
    if (blueprint_.git_source) {
      report_misuse(diagnostics_, "There are two sources.",
                    "Give either -local-source or the -git-source flags.");
    } else if (given.empty() || file_kind(folder) != FileKind::directory) {
      report_misuse(diagnostics_, fmt::format("{} is no folder.", quote(given)),
                    "Give -local-source the folder that holds the configuration.");
    }
    if (!diagnostics_.has_errors()) upload(folder);
  }

  void upload(const std::string& folder) {
    // As in gcloud, it is looked for in the source first.
    std::string ignore_file = arguments_.text("ignore-file");
    if (!ignore_file.empty()) {
      const std::string inside = resolve_path(folder, ignore_file);
      ignore_file =
          file_kind(inside) == FileKind::missing ? remote_.invocation.path(ignore_file) : inside;
    }
    auto packed = server::client::pack_folder(folder, ignore_file, diagnostics_);
    if (diagnostics_.has_errors()) return;
    for (const std::string& state : packed.skipped_states) {
      remote_.notice(fmt::format(
          "Not uploading the local state {}: a deployment has its own. To hand it over, see loam "
          "deployments import-statefile -help.",
          state));
    }
    declined_ =
        creates_resources_ && !packed.skipped_states.empty() &&
        !remote_.confirmed("Start from no state, and so create its resources a second time?");
    if (declined_) return;
    remote_.notice(fmt::format("Uploading {} ({}).", counted(packed.file_count, "file"),
                               byte_size_text(packed.archive.size())));
    blueprint_.upload_source = {
        .upload = remote_.client.upload(remote_.location, std::move(packed.archive)),
        .directory = arguments_.text("local-source-directory")};
  }

  void read_inputs() {
    const std::string field = "terraformBlueprint.inputValues";
    if (!takes("inputs-file", field) && !takes("input-values", field)) return;
    for (const std::string& file : arguments_.all("inputs-file")) {
      auto inputs = server::client::read_inputs_file(remote_.invocation.path(file), diagnostics_);
      for (auto& [name, value] : inputs) blueprint_.input_values[name] = std::move(value);
    }
    for (const auto& [name, value] : pairs("input-values")) {
      blueprint_.input_values[name].input_value.text = JsonWriter().string(value).take();
    }
  }

  void read_external_values() {
    if (!takes("external-values", "terraformBlueprint.externalValues")) return;
    for (const auto& [name, source] : pairs("external-values")) {
      const std::size_t dot = source.rfind('.');
      if (dot == std::string::npos) {
        report_misuse(diagnostics_, fmt::format("{} names no output.", quote(source)),
                      "Write it as -external-values=VARIABLE=DEPLOYMENT.OUTPUT.");
        continue;
      }
      blueprint_.external_values[name].deployment_source = {
          .deployment = remote_.name_of("deployments", source.substr(0, dot)),
          .output_name = source.substr(dot + 1)};
    }
  }

  void read_environment() {
    for (const std::string& file : arguments_.all("env-file")) {
      auto variables =
          server::client::read_environment_file(remote_.invocation.path(file), diagnostics_);
      for (auto& [name, value] : variables) settings_.environment[name] = std::move(value);
    }
    const Environment& own = remote_.invocation.environment;
    for (const std::string& name : list_items(arguments_, "env")) {
      if (!server::client::is_variable_name(name)) {
        report_misuse(diagnostics_,
                      "-env takes only names, as others can read a command line and its history.",
                      "Export the variable and give -env=NAME, or use -env-file.");
        return;
      }
      if (!own.has(name)) {
        report_misuse(diagnostics_, fmt::format("The variable {} is not set.", name),
                      "Export it: -env sends the value that it has here.");
      }
      settings_.environment[name] = own.get(name);
    }
    for (const auto& variable : settings_.environment) {
      mask_.push_back("environment." + variable.first);
    }
  }

  const Remote& remote_;
  const Arguments& arguments_;
  Diagnostics& diagnostics_;
  server::Settings& settings_;
  server::Blueprint& blueprint_;
  const bool creates_resources_;
  std::vector<std::string> mask_;
  bool declined_ = false;
};

}  // namespace

Flags settings_flags() {
  return {
      text_flag("git-source-repo", "URL", "The Git repository, which the server must allow."),
      text_flag("git-source-directory", "DIR", "The configuration's folder in it."),
      text_flag("git-source-ref", "REF", "A branch, tag or commit. The default is its HEAD."),
      text_flag("local-source", "DIR",
                "Upload this folder instead, without .git, .terraform and local states."),
      text_flag("local-source-directory", "DIR", "The configuration's folder in the upload."),
      text_flag("ignore-file", "FILE",
                "Leave out what this file lists, as a .gitignore would. The default is the "
                "folder's .gcloudignore or .terraformignore."),
      text_flag("input-values", "NAME=TEXT,...", "Set variables of the root module."),
      text_flag("inputs-file", "FILE",
                "Set them from a .tfvars file, with values of any type. May be repeated."),
      text_flag("external-values", "NAME=DEPLOYMENT.OUTPUT,...",
                "Set variables from the outputs of other deployments."),
      text_flag("env", "NAME,...",
                "Give runs these environment variables, with the values that they have here."),
      text_flag("env-file", "FILE", "Give runs the variables in this file of NAME=VALUE lines."),
      text_flag("labels", "KEY=VALUE,...", "Labels, to filter by."),
      text_flag("annotations", "KEY=VALUE,...", "Notes for other tools."),
      text_flag("tf-version-constraint", "CONSTRAINT", "Fail unless the engine's version fits."),
      text_flag("worker-pool", "NAME", "Run only on workers that were started with this -pool."),
  };
}

std::optional<std::vector<std::string>> read_settings(const Remote& remote,
                                                      server::Settings& settings,
                                                      bool creates_resources) {
  return SettingsReader(remote, settings, creates_resources).read();
}

std::vector<std::string> list_items(const Arguments& arguments, std::string_view flag) {
  std::vector<std::string> items;
  for (const std::string& value : arguments.all(flag)) {
    std::string_view rest = value;
    std::string_view separator = ",";
    const std::size_t close = rest.starts_with('^') ? rest.find('^', 2) : std::string_view::npos;
    if (close != std::string_view::npos) {
      separator = rest.substr(1, close - 1);
      rest.remove_prefix(close + 1);
    }
    while (!rest.empty()) {
      const std::string_view item = rest.substr(0, rest.find(separator));
      items.emplace_back(item);
      rest.remove_prefix(std::min(rest.size(), item.size() + separator.size()));
    }
  }
  return items;
}

}  // namespace loam::cli::remote
