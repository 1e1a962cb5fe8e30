#include <algorithm>

#include "base/strings.h"
#include "render/counts.h"
#include "render/markdown_code.h"
#include "render/review.h"
#include "render/review/entries.h"
#include "render/text.h"

// The user's text stands only in code spans, fenced blocks and `<code>`, where it can open no tag,
// make no link and mention nobody.
namespace loam::render {
namespace review {
namespace {

/// Also hides what starts Markdown, which some sites read inside HTML.
std::string code_element(std::string_view text) {
  std::string out = "<code>";
  for (const char c : text) {
    if (std::string_view("<>&`*\\|~!(@$").find(c) == std::string_view::npos) {
      out += c;
    } else {
      out += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return out + "</code>";
}

/// Decides how much of each entry fits, and then writes the document.
class MarkdownDocument {
 public:
  MarkdownDocument(std::span<const TitledPlan> plans, std::size_t limit)
      : plans_(plans),
        limit_(limit),
        entries_(entries_of(plans, Depth::diffs)),
        texts_(entries_.size()),
        shown_(entries_.size(), Shown::nothing) {
    for (const Entry& entry : entries_) ++totals_[static_cast<std::size_t>(entry.effect)];
  }

  std::string render() && {
    const std::string top = overview();
    const std::size_t fixed = top.size() + body().size();
    if (fill(limit_ - std::min(limit_, fixed))) return top + table_ + body();
    // Not all of it fits, so room must be kept for saying so.
    constexpr std::size_t longest_apology = 300;
    fill(limit_ - std::min(limit_, fixed + longest_apology));
    return top + table_ + body() + apology();
  }

 private:
  enum class Shown : std::uint8_t { nothing, name, diff };

  [[nodiscard]] std::string overview() const {
    std::string out = "### " + verdict_of(plans_, !entries_.empty()) + "\n\n";
    std::vector<std::string_view> said;
    for (const TitledPlan& each : plans_) {
      for (const std::string_view caution : cautions_of(*each.plan)) {
        if (std::ranges::count(said, caution) > 0) continue;
        out += fmt::format("> **{}**\n\n", caution);
        said.push_back(caution);
      }
    }
    return out;
  }

  /// Gives whether everything fits. The names of what is destroyed come first; other names get
  /// half of what is left before any diff does, so that a few long diffs cannot crowd them out.
  bool fill(std::size_t room) {
    room_ = room;
    std::ranges::fill(shown_, Shown::nothing);
    std::ranges::fill(texts_, std::string());
    const std::size_t harmful = totals_[static_cast<std::size_t>(Effect::destroy)] +
                                totals_[static_cast<std::size_t>(Effect::replace)];
    add_names(harmful, 0);
    add_table();
    add_names(entries_.size(), room_ / 2);
    add_diffs();
    add_names(entries_.size(), 0);
    add_diffs();
    return plans_left_out_ == 0 &&
           std::ranges::all_of(shown_, [](Shown shown) { return shown == Shown::diff; });
  }

  /// Adds names in order, up to the first that would leave less room than `spare`.
  void add_names(std::size_t end, std::size_t spare) {
    for (std::size_t i = 0; i < end; ++i) {
      if (shown_[i] != Shown::nothing) continue;
      if (!show(i, Shown::name, fmt::format("- {}\n", caption(i, code_span)), spare)) return;
    }
  }

  void add_diffs() {
    for (std::size_t i = 0; i < entries_.size() && shown_[i] != Shown::nothing; ++i) {
      if (shown_[i] == Shown::diff) continue;
      const std::string& diff = entries_[i].diff;
      // `!` is how a patch marks a changed line, and so is what gets a colour.
      show(i, Shown::diff,
           fmt::format("\n<details><summary>{0}</summary>\n\n{1}diff{2}{1}\n\n</details>\n\n",
                       caption(i, code_element), fence_for(diff, 3),
                       replace_all("\n" + diff, "\n~", "\n!")),
           0);
    }
  }

  bool show(std::size_t index, Shown shown, std::string text, std::size_t spare) {
    const std::size_t available = room_ + texts_[index].size();
    if (text.size() + spare > available) return false;
    room_ = available - text.size();
    texts_[index] = std::move(text);
    shown_[index] = shown;
    return true;
  }

  [[nodiscard]] std::string caption(std::size_t index,
                                    std::string (*code)(std::string_view)) const {
    const Entry& entry = entries_[index];
    const std::string& title = plans_[entry.plan].title;
    std::string out = plans_.size() > 1 ? code(printable_line(title)) + " " : "";
    out += code(entry.name);
    const Note& note = entry.note;
    const Note marked_up{note.words, note.subject.empty() ? "" : code(note.subject)};
    if (const std::string gist = marked_up.text(); !gist.empty()) out += " · " + gist;
    return out;
  }

  /// A row for each titled plan, in at most half of the room.
  void add_table() {
    table_.clear();
    plans_left_out_ = 0;
    std::string table = "| plan | add | change | destroy | |\n|---|--:|--:|--:|---|\n";
    for (const TitledPlan& each : plans_) {
      if (each.title.empty()) continue;
      const Counts counts = Counts::of(*each.plan);
      const std::string row =
          fmt::format("| {} | {} | {} | {} | {} |\n",
                      replace_all(code_span(printable_line(each.title)), "|", "\\|"), counts.added,
                      counts.changed, counts.destroyed, each.plan->errored ? "**failed**" : "");
      if (table.size() + table_.size() + row.size() + 1 > room_ / 2) {
        ++plans_left_out_;
      } else {
        table_ += std::exchange(table, {}) + row;
      }
    }
    if (!table_.empty()) table_ += '\n';
    room_ -= table_.size();
  }

  /// Every effect keeps its heading, which has the count, even if none of its entries fit.
  [[nodiscard]] std::string body() const {
    std::string out;
    std::size_t next = 0;
    for (std::size_t effect = 0; effect < totals_.size(); ++effect) {
      if (totals_[effect] == 0) continue;
      out += fmt::format("#### {} ({})\n", effect_words[effect].heading, totals_[effect]);
      for (std::size_t left = totals_[effect]; left > 0; --left) out += texts_[next++];
      out += '\n';
    }
    return out;
  }

  [[nodiscard]] std::string apology() const {
    std::size_t unnamed = 0;
    std::size_t harmful = 0;
    std::size_t bare = 0;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (shown_[i] == Shown::name) ++bare;
      if (shown_[i] != Shown::nothing) continue;
      ++unnamed;
      if (entries_[i].effect <= Effect::replace) ++harmful;
    }
    std::vector<std::string> parts;
    if (unnamed > 0) {
      parts.push_back(fmt::format("{} of {} ({} destroying or replacing)", unnamed,
                                  counted(entries_.size(), "change"), harmful));
    }
    if (bare > 0) parts.push_back("the diff of " + counted(bare, "listed change"));
    if (plans_left_out_ > 0) parts.push_back("the row of " + counted(plans_left_out_, "plan"));
    return fmt::format("**Left out to fit {} bytes:** {}. `loam show -html` shows everything.\n",
                       limit_, join(parts, "; "));
  }

  std::span<const TitledPlan> plans_;
  std::size_t limit_;
  std::vector<Entry> entries_;
  std::array<std::size_t, effect_words.size()> totals_{};

  std::size_t room_ = 0;
  std::string table_;
  std::size_t plans_left_out_ = 0;
  std::vector<std::string> texts_;  // By entry, as is the next.
  std::vector<Shown> shown_;
};

}  // namespace
}  // namespace review

std::string plans_markdown(std::span<const TitledPlan> plans, std::size_t limit) {
  return review::MarkdownDocument(plans, limit).render();
}

}  // namespace loam::render
