#include "upgrade/bridge/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/file.h"
#include "base/os/files.h"
#include "base/paths.h"
#include "base/strings.h"
#include "upgrade/go/sum_file.h"

namespace loam::upgrade::bridge {
namespace {

std::vector<std::string> describe_edits(const go::ModFile& before, const go::ModFile& after) {
  std::vector<std::string> lines;
  if (before.go != after.go) lines.push_back(fmt::format("go {} -> {}", before.go, after.go));
  for (const auto& [module, range] : before.requirements) {
    if (after.requirement(module.path) == nullptr) lines.push_back("drop " + module.text());
  }
  for (const auto& [module, range] : after.requirements) {
    const go::Requirement* old = before.requirement(module.path);
    if (old == nullptr) {
      lines.push_back("add " + module.text());
    } else if (old->module != module) {
      lines.push_back(fmt::format("{} -> {}", old->module.text(), module.version));
    }
  }
  const go::Replacement* old = fork_in(before);
  const go::Replacement* now = fork_in(after);
  if (now == nullptr && old != nullptr) lines.push_back("drop the replace of " + old->from.path);
  if (now != nullptr && (old == nullptr || old->to != now->to || old->from != now->from)) {
    lines.push_back(fmt::format("replace {} => {}", sdk_module, now->to.text()));
  }
  return lines;
}

/// Keeps a run of import lines in gofmt's order, after one of them has been rewritten.
std::string with_imports_sorted(std::string text) {
  struct Line {
    std::string path;
    std::string text;
  };
  const std::vector<go::ImportSpec> imports = go::read_imports(text);
  std::vector<Line> run;
  std::size_t begin = 0;
  std::size_t end = 0;
  const auto flush = [&] {
    std::ranges::sort(run, {}, &Line::path);
    for (const Line& line : std::exchange(run, {})) {
      text.replace(begin, line.text.size(), line.text);
      begin += line.text.size();
    }
  };
  for (const auto& [path, offset] : imports) {
    const std::size_t start = text.rfind('\n', offset) + 1;
    const std::string line = text.substr(start, text.find('\n', offset) + 1 - start);
    const bool is_alone = line.starts_with('\t') && line.ends_with('\n') &&
                          line.find_first_of("();*") == std::string::npos;
    if (!is_alone || start != end) flush();
    if (!is_alone) continue;
    if (run.empty()) begin = start;
    run.push_back({path, line});
    end = start + line.size();
  }
  flush();
  return text;
}

class ChangeCollector {
 public:
  ChangeCollector(const Repository& before, const Repository& after, const Options& options,
                  go::Library& library, Diagnostics& diagnostics)
      : before_(before),
        after_(after),
        options_(options),
        library_(library),
        diagnostics_(diagnostics) {}

  Changes run() {
    for (const auto& [path, file] : after_.files) {
      const go::ModFile& old = before_.files.at(path);
      if (old.text() == file.text()) continue;
      add(path, std::string(old.text()), std::string(file.text()), describe_edits(old, file));
      warn_of_vendoring(path);
    }
    for (const go::Build& build : after_.builds) {
      const go::Graph old(before_.files, build, library_);
      const go::Graph now(after_.files, build, library_);
      for (const std::string& path : build.modules) {
        if (!after_.involved.contains(path)) continue;
        rewrite_imports(parent_path(path));
        update_sums(old, now, path);
      }
    }
    std::ranges::sort(changes_.described, {}, &Report::File::name);
    return std::move(changes_);
  }

 private:
  [[nodiscard]] std::string shown(const std::string& path) const {
    return relative_path(options_.directory, path);
  }

  void add(const std::string& path, std::optional<std::string> before, std::string after,
           std::vector<std::string> lines) {
    changes_.files.push_back({os::real_path(path), std::move(before), std::move(after)});
    changes_.described.push_back({shown(path), std::move(lines)});
  }

  void warn_of_vendoring(const std::string& path) {
    const std::string folder = parent_path(path);
    if (file_kind(folder + "/vendor/modules.txt") == FileKind::missing) return;
    diagnostics_.warning("bridge-vendored"_code, "The vendor folder is not updated")
        .because(fmt::format("Go builds nothing while it differs from {}.", shown(path)))
        .fix(fmt::format("Run go {} vendor in {}.", path.ends_with("go.work") ? "work" : "mod",
                         shown(folder)));
  }

  void rewrite_imports(const std::string& folder) {
    if (after_.pf_home.empty()) return;
    for (const std::string& name : go::go_files(folder)) {
      const std::string path = resolve_path(folder, name);
      const std::string old = read_file(path);
      std::string text = old;
      std::vector<std::string> lines;
      const std::vector<go::ImportSpec> imports = go::read_imports(old);
      for (const go::ImportSpec& import : std::views::reverse(imports)) {
        const std::string moved = after_.rewritten(import.path);
        if (moved == import.path) continue;
        text.replace(import.offset, import.path.size(), moved);
        lines.insert(lines.begin(), "import " + moved);
      }
      if (!lines.empty()) add(path, old, with_imports_sorted(std::move(text)), std::move(lines));
    }
  }

  void update_sums(const go::Graph& old, const go::Graph& now, const std::string& mod_path) {
    const std::string path = parent_path(mod_path) + "/go.sum";
    const std::optional<std::string> before = read_file_if_present(path);
    go::SumFile sums(before.value_or(""));
    const auto record = [&](const go::ModuleId& id, go::SumFile::Part part,
                            const std::string& sum) {
      if (sums.add(id, part, sum)) return;
      diagnostics_.error("go-checksum-mismatch"_code, "A module does not match go.sum")
          .because(fmt::format("What GOPROXY gives for {} has the checksum {}, and {} has another.",
                               id.text(), sum, shown(path)))
          .fix("Find out which is right before you use this proxy or change the line.");
    };
    for (const go::ModuleId& id : old.loaded()) {
      if (!now.loaded().contains(id)) sums.remove(id);
    }
    for (const go::ModuleId& id : now.loaded()) {
      if (!id.is_folder()) record(id, go::SumFile::Part::mod_file, library_.mod_file_checksum(id));
    }
    std::vector<std::string> without_source;
    for (const std::string& module : after_.imports(now, library_, mod_path, true).modules) {
      const go::ModuleId id = now.source(module);
      if (const go::Contents* contents = library_.contents(id); contents == nullptr) {
        without_source.push_back(id.text());
      } else if (!id.is_folder()) {
        record(id, go::SumFile::Part::source, contents->checksum);
      }
    }
    if (!without_source.empty()) {
      diagnostics_.warning("bridge-sums-incomplete"_code, "go.sum is not complete")
          .because(fmt::format("GOPROXY has no source of {}.", join(without_source, ", ")))
          .fix(fmt::format("Run go mod tidy in {} with a proxy that has.",
                           shown(parent_path(path))));
    }
    if (sums.text() != go::SumFile(before.value_or("")).text()) add(path, before, sums.text(), {});
  }

  const Repository& before_;
  const Repository& after_;
  const Options& options_;
  go::Library& library_;
  Diagnostics& diagnostics_;
  Changes changes_;
};

}  // namespace

Changes changes_between(const Repository& before, const Repository& after, const Options& options,
                        go::Library& library, Diagnostics& diagnostics) {
  return ChangeCollector(before, after, options, library, diagnostics).run();
}

}  // namespace loam::upgrade::bridge
