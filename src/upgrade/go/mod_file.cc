#include "upgrade/go/mod_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "base/paths.h"
#include "base/strings.h"

namespace loam::upgrade::go {
namespace {

/// How a directive is written. Empty if there is no such directive.
std::string_view directive_form(std::string_view verb) {
  if (verb == "module" || verb == "tool") return "PATH";
  if (verb == "use" || verb == "ignore") return "FOLDER";
  if (verb == "go") return "1.24.0";
  if (verb == "toolchain") return "go1.24.0";
  if (verb == "godebug") return "KEY=VALUE";
  if (verb == "require" || verb == "exclude") return "PATH v1.2.3";
  if (verb == "replace") return "PATH => OTHER v1.2.3, or PATH => ./FOLDER";
  if (verb == "retract") return "v1.2.3, or [v1.0.0, v1.2.3]";
  return {};
}

bool is_folder_path(std::string_view path) {
  return path.starts_with('/') || is_within(".", path) || is_within("..", path);
}

Range words_range(const Directive& directive) {
  return directive.words.empty()
             ? directive.line
             : directive.words.front().range.through(directive.words.back().range);
}

}  // namespace

std::optional<ModFile> ModFile::parse(std::string name, std::string text, Origin origin,
                                      Diagnostics& diagnostics) {
  ModFile file;
  file.source_ = std::make_shared<const SourceFile>(std::move(name), std::move(text));
  auto directives = read_directives(*file.source_, diagnostics);
  if (!directives) return std::nullopt;
  file.directives_ = *std::move(directives);
  for (const Directive& directive : file.directives_) {
    if (file.take(directive, origin)) continue;
    if (origin == Origin::dependency && directive.verb != "require") continue;
    const std::string_view form = directive_form(directive.verb);
    report_invalid_mod_file(words_range(directive),
                            form.empty()
                                ? fmt::format("There is no directive {}.", quote(directive.verb))
                                : fmt::format("The form is: {} {}", directive.verb, form),
                            diagnostics);
    return std::nullopt;
  }
  return file;
}

bool ModFile::take(const Directive& directive, Origin origin) {
  const std::string& verb = directive.verb;
  const std::vector<Word>& words = directive.words;
  if (verb == "replace") return take_replacement(directive);
  if (verb == "require" || verb == "exclude") {
    if (words.size() != 2 || !is_version(words[1].text)) return false;
    const ModuleId id{words[0].text, words[1].text};
    if (verb == "require") requirements.push_back({id, words_range(directive)});
    if (verb == "exclude" && origin == Origin::own) exclusions.insert(id);
    return true;
  }
  if (verb == "retract" && words.size() == 5 && words[0].text == "[") {
    retractions.emplace_back(words[1].text, words[3].text);
    return true;
  }
  if (words.size() != 1 || (verb == "go" && !is_go_release(words[0].text))) return false;
  const std::string& word = words[0].text;
  if (verb == "module") module = word;
  if (verb == "go") go = word;
  if (verb == "tool") tools.push_back(word);
  if (verb == "use") uses.push_back(word);
  if (verb == "retract") retractions.emplace_back(word, word);
  return !directive_form(verb).empty();
}

bool ModFile::take_replacement(const Directive& directive) {
  const std::vector<Word>& words = directive.words;
  const auto arrow =
      static_cast<std::size_t>(std::ranges::find(words, "=>", &Word::text) - words.begin());
  if (arrow < 1 || arrow > 2 || words.size() < arrow + 2 || words.size() > arrow + 3) return false;
  const ModuleId from{words[0].text, arrow == 2 ? words[1].text : ""};
  const ModuleId to{words[arrow + 1].text, words.size() == arrow + 3 ? words.back().text : ""};
  if (arrow == 2 && !is_version(from.version)) return false;
  if (is_folder_path(to.path) ? !to.is_folder() : !is_version(to.version)) return false;
  replacements.push_back({from, to, words_range(directive)});
  return true;
}

const Requirement* ModFile::requirement(std::string_view path) const {
  const Requirement* highest = nullptr;
  for (const Requirement& one : requirements) {
    if (one.module.path != path) continue;
    if (highest == nullptr || is_older(highest->module.version, one.module.version)) highest = &one;
  }
  return highest;
}

const Replacement* ModFile::replacement(const ModuleId& id) const {
  const Replacement* general = nullptr;
  for (const Replacement& one : replacements) {
    if (one.from.path != id.path) continue;
    if (one.from.version.empty()) {
      general = &one;
    } else if (one.from.version == id.version) {
      return &one;
    }
  }
  return general;
}

bool ModFile::retracts(std::string_view version) const {
  return std::ranges::any_of(retractions, [&](const auto& range) {
    return !is_older(version, range.first) && !is_older(range.second, version);
  });
}

void ModFile::require(const ModuleId& id, bool indirect) {
  remove("require", id.path, 1);
  const auto found = find("require", id.path);
  if (found.empty()) {
    add("require", id.text(), indirect ? "indirect" : "");
  } else if (const Word& version = found[0]->words[1]; version.text != id.version) {
    splice(version.range.begin, version.range.end, id.version);
  }
}

void ModFile::drop_requirement(std::string_view path) { remove("require", path, 0); }

void ModFile::replace(const std::string& path, const ModuleId& to) {
  remove("replace", path, 1);
  const auto found = find("replace", path);
  const std::string words = fmt::format("{} => {}", path, to.text());
  if (found.empty()) {
    add("replace", words, "");
  } else if (const Replacement* now = replacement({path, ""}); now == nullptr || now->to != to) {
    const Range range = words_range(*found[0]);
    splice(range.begin, range.end, words);
  }
}

void ModFile::drop_replacements(std::string_view path) { remove("replace", path, 0); }

void ModFile::raise_go(const std::string& release) {
  if (!is_older_go(go, release)) return;
  if (const auto found = find("go"); !found.empty()) {
    splice(found[0]->words[0].range.begin, found[0]->words[0].range.end, release);
  } else {
    add("go", release, "");
  }
  const auto toolchain = find("toolchain");
  if (toolchain.empty()) return;
  const std::string name = toolchain[0]->words[0].text;
  if (name.starts_with("go") && !is_older_go(release, split(name, '-')[0].substr(2))) {
    remove("toolchain", name, 0);
  }
}

std::vector<const Directive*> ModFile::find(std::string_view verb,
                                            std::string_view first_word) const {
  std::vector<const Directive*> found;
  for (const Directive& directive : directives_) {
    if (directive.verb == verb && (first_word.empty() || directive.words[0].text == first_word)) {
      found.push_back(&directive);
    }
  }
  return found;
}

void ModFile::remove(std::string_view verb, std::string_view path, std::size_t kept) {
  for (auto found = find(verb, path); found.size() > kept; found = find(verb, path)) {
    const Directive& last = *found.back();
    const bool empties_block = last.block && std::ranges::count(last.block.text(), '\n') <= 3;
    Range gone = empties_block ? last.block : last.line;
    // A paragraph of its own takes the empty line before it along.
    const std::string_view before = text().substr(0, gone.begin);
    const std::string_view after = text().substr(gone.end);
    if (after.empty() || after.starts_with('\n') || after.starts_with("\r\n")) {
      gone.begin -= before.ends_with("\n\n") ? 1U : before.ends_with("\n\r\n") ? 2U : 0U;
    }
    splice(gone.begin, gone.end, "");
  }
}

void ModFile::add(std::string_view verb, const std::string& words, const std::string& comment) {
  const std::string line = words + (comment.empty() ? "" : " // " + comment) + "\n";
  // It joins the last block with its like, in the order of the paths.
  std::vector<const Directive*> peers = find(verb);
  std::erase_if(peers, [&](const Directive* peer) {
    return !peer->block || peer->comment.starts_with("indirect") == comment.empty();
  });
  if (peers.empty()) {
    const auto end = static_cast<std::uint32_t>(text().size());
    splice(end, end, fmt::format("{}\n{} {}", text().ends_with('\n') ? "" : "\n", verb, line));
    return;
  }
  const Range block = peers.back()->block;
  std::erase_if(peers, [&](const Directive* peer) { return peer->block != block; });
  auto at = static_cast<std::uint32_t>(text().find('\n', block.begin) + 1);
  for (const Directive* peer : peers) {
    if (peer->words[0].text + " " < words) at = peer->line.end;
  }
  const Directive& model = *peers.front();
  const Range indent{source_.get(), model.line.begin, model.words[0].range.begin};
  splice(at, at, std::string(indent.text()) + line);
}

void ModFile::splice(std::uint32_t begin, std::uint32_t end, std::string_view text) {
  std::string edited(source_->text());
  const bool has_returns = edited.find("\r\n") != std::string::npos;
  edited.replace(begin, end - begin, replace_all(text, "\n", has_returns ? "\r\n" : "\n"));
  Diagnostics problems;
  std::optional<ModFile> file = parse(name(), std::move(edited), Origin::own, problems);
  if (!file) throw std::logic_error(fmt::format("an edit has left {} invalid", name()));
  *this = *std::move(file);
}

}  // namespace loam::upgrade::go
