#include "functions/pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "base/unicode.h"
#include "functions/support.h"
#include "functions/text.h"

namespace loam::functions {
namespace {

/// RE2's spelling of a Unicode class, whose name OpenTofu takes in any case and in long forms.
std::string unicode_class_name(std::string_view given) {
  constexpr std::pair<std::string_view, std::string_view> long_names[] = {{"letter", "L"},
                                                                          {"lowercaseletter", "Ll"},
                                                                          {"uppercaseletter", "Lu"},
                                                                          {"titlecaseletter", "Lt"},
                                                                          {"modifierletter", "Lm"},
                                                                          {"otherletter", "Lo"},
                                                                          {"mark", "M"},
                                                                          {"nonspacingmark", "Mn"},
                                                                          {"number", "N"},
                                                                          {"decimalnumber", "Nd"},
                                                                          {"digit", "Nd"},
                                                                          {"punctuation", "P"},
                                                                          {"punct", "P"},
                                                                          {"dashpunctuation", "Pd"},
                                                                          {"symbol", "S"},
                                                                          {"currencysymbol", "Sc"},
                                                                          {"mathsymbol", "Sm"},
                                                                          {"separator", "Z"},
                                                                          {"spaceseparator", "Zs"},
                                                                          {"control", "Cc"},
                                                                          {"other", "C"}};
  std::string name = ascii_lower(given);
  std::erase_if(name, [](char c) { return c == '_' || c == '-' || c == ' '; });
  for (const auto& [long_name, short_name] : long_names) {
    if (name == long_name) return std::string(short_name);
  }
  if (name.empty() || !is_letter(name[0]) || given.find('_') != std::string_view::npos) {
    return std::string(given);
  }
  name[0] = static_cast<char>(name[0] - 'a' + 'A');
  return name;
}

/// Rewrites the few things that RE2 spells differently, and refuses what only RE2 takes.
class DialectRewriter {
 public:
  explicit DialectRewriter(std::string_view source) : rest_(source) {}

  Expected<std::string> rewrite() {
    while (!rest_.empty()) {
      if (rest_.starts_with("\\C")) return Failure{"invalid escape sequence: \\C"};
      if (rest_.starts_with('\\')) {
        escape();
      } else if (in_class_) {
        class_member();
      } else if (rest_.starts_with('[')) {
        open_class();
      } else if (consume(rest_, "(?P<") || consume(rest_, "(?<")) {
        if (!is_ascii(rest_.substr(0, rest_.find('>')))) return Failure{"invalid group name"};
        out_ += "(?P<";
      } else {
        copy(1);
      }
    }
    return std::move(out_);
  }

 private:
  void copy(std::size_t count) {
    out_ += rest_.substr(0, count);
    rest_.remove_prefix(std::min(count, rest_.size()));
  }

  void copy_through(std::string_view end) {
    copy(std::min(rest_.find(end, 2), rest_.size()) + end.size());
  }

  void escape() {
    if (rest_.starts_with("\\Q")) {
      copy_through("\\E");
    } else if (rest_.starts_with("\\p{") || rest_.starts_with("\\P{")) {
      unicode_class();
    } else {
      copy(2);
    }
  }

  void unicode_class() {
    const std::size_t close = rest_.find('}');
    if (close == std::string_view::npos) {
      copy(rest_.size());
      return;
    }
    std::string_view given = rest_.substr(3, close - 3);
    const bool negated = (rest_[1] == 'P') != consume(given, "^");
    const std::string name = unicode_class_name(given);
    rest_.remove_prefix(close + 1);
    if (name == "Ascii") {
      const std::string posix = negated ? "[:^ascii:]" : "[:ascii:]";
      out_ += in_class_ ? posix : "[" + posix + "]";
    } else {
      out_ += (negated ? "\\P{" : "\\p{") + name + "}";
    }
  }

  void open_class() {
    copy(rest_.starts_with("[^") ? 2 : 1);
    if (rest_.starts_with(']')) copy(1);
    in_class_ = true;
  }

  void class_member() {
    constexpr std::size_t longest_name = sizeof "[:^xdigit:]";
    if (rest_.starts_with("[:") && rest_.substr(0, longest_name).find(":]", 2) < longest_name) {
      copy_through(":]");
    } else {
      in_class_ = !rest_.starts_with(']');
      copy(1);
    }
  }

  std::string_view rest_;
  std::string out_;
  bool in_class_ = false;
};

bool is_inside_code_point(std::string_view text, std::size_t offset) {
  return offset < text.size() && (static_cast<unsigned char>(text[offset]) & 0xc0) == 0x80;
}

}  // namespace

Expected<Pattern> Pattern::compile(std::string_view source) {
  const Expected<std::string> rewritten = DialectRewriter(source).rewrite();
  if (!rewritten) return rewritten.error();
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(std::int64_t{64} << 20);
  Pattern pattern;
  pattern.program_ = std::make_shared<const RE2>(*rewritten, options);
  const RE2& program = *pattern.program_;
  if (!program.ok()) return Failure{program.error()};

  pattern.names_.resize(static_cast<std::size_t>(program.NumberOfCapturingGroups()));
  for (const auto& [group, name] : program.CapturingGroupNames()) {
    pattern.names_[static_cast<std::size_t>(group) - 1] = name;
  }
  return pattern;
}

bool Pattern::matches(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *program_);
}

void Pattern::each_match(std::string_view text,
                         const std::function<bool(const Captures&)>& visit) const {
  if (text.data() == nullptr) text = "";  // RE2 marks an absent group with a null pointer.
  std::vector<re2::StringPiece> groups(names_.size() + 1);
  Captures captures(groups.size());
  std::size_t previous_end = std::string_view::npos;
  for (std::size_t from = 0; from <= text.size();) {
    if (!program_->Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED,
                         groups.data(), static_cast<int>(groups.size()))) {
      return;
    }
    const auto end = static_cast<std::size_t>(groups[0].data() - text.data()) + groups[0].size();
    from = groups[0].empty() ? after_code_point(text, end) : end;
    if (groups[0].empty() && (end == previous_end || is_inside_code_point(text, end))) continue;
    previous_end = end;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      captures[i].reset();
      if (groups[i].data() != nullptr) captures[i].emplace(groups[i].data(), groups[i].size());
    }
    if (!visit(captures)) return;
  }
}

PatternCache::Entry PatternCache::get(std::string_view source) {
  constexpr std::size_t most_entries = 1024;
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(source); found != entries_.end()) return found->second;
  if (entries_.size() == most_entries) entries_.clear();
  auto entry = std::make_shared<const Expected<Pattern>>(Pattern::compile(source));
  return entries_.emplace(source, std::move(entry)).first->second;
}

}  // namespace loam::functions
