#include "functions/library.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "base/strings.h"
#include "functions/families.h"
#include "functions/pattern.h"
#include "functions/support.h"

namespace loam::functions {

struct Library::Table {
  Context context;
  PatternCache patterns;
  std::once_flag declared;
  std::vector<Family> documented;
  std::vector<Family> hidden;
  std::unordered_map<std::string_view, const hcl::Function*> by_name;

  void declare(const Library& library) {
    documented.push_back(number_functions());
    documented.push_back(string_functions());
    documented.push_back(format_functions());
    documented.push_back(regex_functions(patterns));
    documented.push_back(list_functions());
    documented.push_back(map_functions());
    documented.push_back(set_functions());
    documented.push_back(search_functions());
    documented.push_back(conversion_functions());
    documented.push_back(encoding_functions());
    documented.push_back(document_functions());
    documented.push_back(file_functions(context));
    documented.push_back(template_functions(context, library));
    documented.push_back(time_functions(context));
    documented.push_back(crypto_functions(context));
    documented.push_back(network_functions());
    hidden.push_back(retired_functions());
    if (context.console) hidden.push_back(console_functions());
    index(documented);
    index(hidden);
  }

  void index(const std::vector<Family>& families) {
    for (const Family& family : families) {
      for (const hcl::Function& function : family.functions) by_name[function.name] = &function;
    }
  }
};

Library::Library(Context context) : table_(std::make_unique<Table>()) {
  table_->context = std::move(context);
}

Library::~Library() = default;

const Library::Table& Library::table() const {
  std::call_once(table_->declared, [this] { table_->declare(*this); });
  return *table_;
}

const hcl::Function* Library::find(std::string_view name) const {
  consume(name, "core::");
  const auto& by_name = table().by_name;
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

const hcl::Function* Library::require(std::string_view name, const Range& range,
                                      Diagnostics& diagnostics) const {
  if (const hcl::Function* function = find(name)) return function;

  std::string_view bare = name;
  const bool in_core = consume(bare, "core::");
  if (name.starts_with("provider::")) {
    diagnostics.error("unknown-function"_code, "Call to unknown function")
        .at(range)
        .because(fmt::format("{} belongs to a provider, and none can be called here.", name))
        .fix("Use only built-in functions in this place.");
  } else if (!in_core && name.find("::") != std::string_view::npos) {
    diagnostics.error("unknown-function-namespace"_code, "Unknown function namespace")
        .at(range)
        .because(fmt::format("There is no namespace {}.", quote(name.substr(0, name.find(':')))))
        .fix("Write core::NAME for a built-in function, or provider::PROVIDER::NAME.");
  } else {
    std::vector<std::string> names;
    for (const hcl::Function* function : all()) names.push_back(function->name);
    diagnostics.error("unknown-function"_code, "Call to unknown function")
        .at(range)
        .because(fmt::format("No built-in function is named {}.", quote(bare)))
        .fix(did_you_mean(bare, names, "\"loam metadata functions -json\" lists them all."));
  }
  return nullptr;
}

std::vector<const hcl::Function*> Library::all() const {
  std::vector<const hcl::Function*> functions;
  for (const Family& family : families()) {
    for (const hcl::Function& function : family.functions) functions.push_back(&function);
  }
  std::sort(functions.begin(), functions.end(),
            [](const hcl::Function* a, const hcl::Function* b) { return a->name < b->name; });
  return functions;
}

const std::vector<Family>& Library::families() const { return table().documented; }

}  // namespace loam::functions
