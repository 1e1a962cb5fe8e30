#include "server/worker/plans/digest.h"

#include <algorithm>
#include <cstdio>
#include <map>
#include <memory>
#include <stdexcept>
#include <utility>

#include "base/file.h"
#include "base/os/program.h"
#include "base/thread.h"
#include "plan/file.h"
#include "project/saved_plan.h"
#include "render/comparison.h"
#include "render/plan.h"
#include "server/model/codec.h"
#include "server/worker/plans/changes.h"

namespace loam::server::worker {
namespace {

using PlansByUnit = std::map<std::string, plan::Plan>;

/// Their data sources are there to write files, which a fresh checkout would lack.
bool may_have_written_files(const plan::Plan& plan) {
  return std::ranges::any_of(plan.prior_state.resources, [](const auto& entry) {
    const std::string& provider = entry.second.provider.provider.type;
    return entry.first.resource.mode == address::Mode::data &&
           (provider == "archive" || provider == "external");
  });
}

std::vector<render::TitledPlan> with_titles(const PlansByUnit& plans) {
  std::vector<render::TitledPlan> titled;
  titled.reserve(plans.size());
  for (const auto& [unit, plan] : plans) titled.push_back({unit, &plan});
  return titled;
}

class Digester {
 public:
  explicit Digester(std::string directory)
      : directory_(std::move(directory)), request_(parse_json(read(digest_file_name::request))) {
    for (const Json& text : request_.root()["secrets"].children()) secrets_.add(text.text());
  }

  void run() {
    plans_ = decode(request_.root()["plans"]);
    Preview summary;
    summary.basis.emplace();
    std::vector<render::TitledPlan> titled = load_configurations();
    const std::string json = json_document(titled);
    write(digest_file_name::json, json);
    // Before anything is masked, which can make two addresses look alike.
    PlansByUnit reviewed = decode(request_.root()["reviewed"]);
    const bool differs =
        !reviewed.empty() && !render::compare_plans(with_titles(reviewed), titled).same();

    const std::string_view folder = request_.root()["folder"].text();
    const auto names_folder = [&](const std::string& text) {
      return text.find(folder) != std::string::npos;
    };
    if (names_folder(json)) summary.basis->folder = folder;
    Changes changes;
    for (auto& [unit, plan] : plans_) {
      if (names_folder(plan.origin.backend_settings)) summary.basis->folder = folder;
      if (unit.empty()) {
        for (const auto& [call, directory] : plan.origin.module_directories)
          summary.source_paths.push_back(directory);
      }
      conceal_secrets(plan, secrets_);
      changes.add(plan, unit, secrets_);
    }
    summary.counts = changes.counts;
    if (std::ranges::any_of(plans_, may_have_written_files, &PlansByUnit::value_type::second))
      summary.basis.reset();
    write(digest_file_name::summary, to_json(summary, Form::stored));
    write(digest_file_name::changes, to_json(changes.resources, Form::stored));
    write(digest_file_name::drifts, to_json(changes.drifts, Form::stored));
    write(digest_file_name::html, render::plans_html(titled));
    write(digest_file_name::markdown, markdown(titled));
    write(digest_file_name::secret_outputs, secret_outputs());
    write(digest_file_name::difference, differs ? difference(reviewed, titled) : "");
  }

 private:
  [[nodiscard]] std::string read(std::string_view name) const {
    return read_file(resolve_path(directory_, name));
  }
  void write(std::string_view name, std::string_view bytes) const {
    replace_file(resolve_path(directory_, name), bytes, 0600);
  }

  [[nodiscard]] PlansByUnit decode(const Json& files) const {
    PlansByUnit plans;
    for (const Json& file : files.children()) {
      Diagnostics problems;
      std::optional<plan::Plan> plan = plan::decode_plan(read(file.text()), "The plan", problems);
      if (!plan) throw std::runtime_error(problems.begin()->detail);
      if (plan->errored) throw std::runtime_error("Planning ended with an error.");
      plans.emplace(file.key(), *std::move(plan));
    }
    return plans;
  }

  /// The views do without one that cannot be loaded.
  std::vector<render::TitledPlan> load_configurations() {
    std::vector<render::TitledPlan> titled;
    for (const auto& [unit, plan] : plans_) {
      Diagnostics ignored;
      configurations_.push_back(std::make_unique<project::PlannedConfiguration>(
          project::Options{.directory = directory_, .start_directory = directory_}, plan, ignored));
      titled.push_back({unit, &plan, configurations_.back()->tree()});
    }
    return titled;
  }

  static std::string json_document(const std::vector<render::TitledPlan>& plans) {
    const auto document = [](const render::TitledPlan& each) {
      return each.config != nullptr ? render::plan_json(*each.plan, *each.config)
                                    : render::plan_json(*each.plan);
    };
    if (plans.size() == 1 && plans.front().title.empty()) return document(plans.front());
    JsonWriter out;
    out.begin_object().key("units").begin_object();
    for (const render::TitledPlan& each : plans) out.key(each.title).raw(document(each));
    return out.end_object().end_object().take();
  }

  /// Addresses may hold secrets too, and hiding them may make the text longer.
  [[nodiscard]] std::string markdown(const std::vector<render::TitledPlan>& plans) const {
    for (std::size_t limit = render::usual_markdown_limit;; limit /= 2) {
      std::string text = secrets_.masked(render::plans_markdown(plans, limit));
      if (text.size() <= render::usual_markdown_limit) return text;
    }
  }

  [[nodiscard]] std::string secret_outputs() const {
    JsonWriter out;
    out.begin_array();
    for (const auto& [unit, plan] : plans_) {
      for (const plan::OutputChange& output : plan.outputs) {
        if (output.sensitive) out.string(output_name(unit, output.name));
      }
    }
    return out.end_array().take();
  }

  [[nodiscard]] std::string difference(PlansByUnit& reviewed,
                                       const std::vector<render::TitledPlan>& plans) const {
    for (auto& [unit, plan] : reviewed) conceal_secrets(plan, secrets_);
    const render::Comparison comparison = render::compare_plans(with_titles(reviewed), plans);
    if (comparison.same()) return "The plans differ in an address or ID that holds a secret.\n";
    return secrets_.masked(render::comparison_text(comparison, "reviewed", "now", {}));
  }

  std::string directory_;
  JsonDocument request_;
  Secrets secrets_;
  PlansByUnit plans_;
  std::vector<std::unique_ptr<project::PlannedConfiguration>> configurations_;
};

}  // namespace

int run_digest() {
  const Thread with_large_stack([] {
    try {
      Digester digester(os::working_directory().value());
      digester.run();
      os::exit_now(0);
    } catch (const std::exception& failure) {
      std::fprintf(stderr, "%s\n", failure.what());
    }
  });
  return 1;
}

}  // namespace loam::server::worker
