#include <map>

#include "base/hash.h"
#include "base/json.h"
#include "render/review.h"
#include "render/review/dependencies.h"
#include "render/review/entries.h"
#include "render/text.h"

// The page is fixed markup, style and script from render/page, around one JSON document, which
// page/data.d.ts describes. The user's text is only in that, and the script shows it as text.
namespace loam::render {
namespace review {
namespace {

constexpr std::string_view page_body =
#include "render/page_body.inc"
    ;
constexpr std::string_view page_style =
#include "render/page_style.inc"
    ;
constexpr std::string_view page_script =
#include "render/page_script.inc"
    ;

/// The resource blocks that have entries, numbered across all plans.
class Blocks {
 public:
  explicit Blocks(std::size_t plans) : by_plan_(plans) {}

  std::size_t number_of(const Entry& entry) {
    const auto [found, is_new] = by_plan_[entry.plan].try_emplace(entry.address->config(), count_);
    if (is_new) ++count_;
    return found->second;
  }

  void write(JsonWriter& out, std::span<const TitledPlan> plans) const {
    std::vector<std::string> documents(count_);
    for (std::size_t plan = 0; plan < plans.size(); ++plan) {
      std::vector<address::ConfigResource> blocks;
      std::vector<std::size_t> numbers;
      for (const auto& [block, number] : by_plan_[plan]) {
        blocks.push_back(block);
        numbers.push_back(number);
      }
      const auto needs = needs_among(blocks, plans[plan]);
      for (std::size_t i = 0; i < blocks.size(); ++i) {
        JsonWriter block;
        block.begin_object().key("name").string(printable_line(blocks[i].resource.text()));
        block.key("module").string(printable_line(blocks[i].module.text()));
        block.key("needs").begin_array();
        for (const std::size_t other : needs[i]) {
          block.integer(static_cast<std::int64_t>(numbers[other]));
        }
        documents[numbers[i]] = block.end_array().end_object().take();
      }
    }
    out.begin_array();
    for (const std::string& document : documents) out.raw(document);
    out.end_array();
  }

 private:
  std::vector<std::map<address::ConfigResource, std::size_t>> by_plan_;
  std::size_t count_ = 0;
};

void write_page_plan(JsonWriter& out, const TitledPlan& titled) {
  out.begin_object().key("title").string(printable_line(titled.title));
  out.key("timestamp").string(printable_line(titled.plan->timestamp));
  out.key("workspace").string(printable_line(titled.plan->origin.workspace));
  out.key("needs").begin_array();
  for (const std::size_t other : titled.needs) out.integer(static_cast<std::int64_t>(other));
  out.end_array().key("cautions").begin_array();
  for (const std::string_view caution : cautions_of(*titled.plan)) out.string(caution);
  out.end_array().end_object();
}

void write_page_entry(JsonWriter& out, const Entry& entry, Blocks& blocks) {
  out.begin_object().key("effect").string(words_for(entry.effect).name);
  out.key("plan").integer(static_cast<std::int64_t>(entry.plan));
  if (entry.address != nullptr) {
    out.key("block").integer(static_cast<std::int64_t>(blocks.number_of(entry)));
  }
  out.key("name").string(entry.name).key("note").string(entry.note.text());
  out.key("diff").string(entry.diff).end_object();
}

/// Holds no `<`, which the writer escapes, so nothing in it can end its element.
std::string page_data(std::span<const TitledPlan> plans, const std::vector<Entry>& entries) {
  JsonWriter out;
  out.begin_object().key("plans").begin_array();
  for (const TitledPlan& titled : plans) write_page_plan(out, titled);
  Blocks blocks(plans.size());
  out.end_array().key("changes").begin_array();
  for (const Entry& entry : entries) write_page_entry(out, entry, blocks);
  blocks.write(out.end_array().key("blocks"), plans);
  return out.end_object().take();
}

std::string allowed_by_hash(std::string_view text) {
  return fmt::format("'sha256-{}'", to_base64(digest(Digest::sha256, text)));
}

}  // namespace
}  // namespace review

std::string plans_html(std::span<const TitledPlan> plans) {
  const std::vector<review::Entry> entries = review::entries_of(plans, review::Depth::diffs);
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src {}; script-src {}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}<script type="application/json" id="data">{}</script>
<script>{}</script>
</body>
</html>
)",
                     review::allowed_by_hash(review::page_style),
                     review::allowed_by_hash(review::page_script),
                     review::verdict_of(plans, !entries.empty()), review::page_style,
                     review::page_body, review::page_data(plans, entries), review::page_script);
}

}  // namespace loam::render
