#include <fmt/core.h>

#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "base/limits.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "functions/families.h"
#include "functions/file_access.h"
#include "functions/stack_budget.h"
#include "functions/support.h"
#include "hcl/parse.h"

namespace loam::functions {
namespace {

struct ParsedTemplate {
  hcl::File file;
  Diagnostics problems;
  hcl::Uses uses;
};
using TemplatePtr = std::shared_ptr<const ParsedTemplate>;

/// Parses each text once, since one template usually serves many instances. It goes by the text
/// as well as the path, because a file can change during an apply. Thread-safe.
class TemplateCache {
 public:
  TemplatePtr get(std::string_view name, std::string_view text) {
    {
      const std::lock_guard lock(mutex_);
      const auto found = entries_.find({name, text});
      if (found != entries_.end()) return found->second;
    }
    auto parsed = std::make_shared<ParsedTemplate>();
    parsed->file = hcl::parse_template(
        std::make_shared<const SourceFile>(std::string(name), std::string(text)), parsed->problems);
    hcl::collect_uses(*parsed->file.expression, parsed->uses);

    const std::lock_guard lock(mutex_);
    bytes_ += text.size() + entry_overhead;
    if (bytes_ > most_bytes) {
      entries_.clear();
      bytes_ = 0;
    }
    const SourceFile& source = *parsed->file.source;
    entries_.emplace(Key(source.name(), source.text()), parsed);
    return parsed;
  }

 private:
  using Key = std::pair<std::string_view, std::string_view>;  // The entry's own name and text.

  static constexpr std::size_t most_bytes = std::size_t{16} << 20;
  static constexpr std::size_t entry_overhead = 4096;

  std::mutex mutex_;  // Guards the rest.
  std::map<Key, TemplatePtr> entries_;
  std::size_t bytes_ = 0;
};

/// Counts one rendering while it lasts. Templates can call each other, so this is the one place
/// where evaluation could go on for ever. Once a bound is passed, all further renderings under the
/// same outermost one fail at once; otherwise each level would try again.
class Rendering {
 public:
  Rendering() {
    if (state.depth == 0) {
      state = {};
      state.stack.start();
    }
    state.runaway = state.runaway || state.depth == deepest || ++state.count > most_renderings ||
                    state.stack.is_spent();
    check();
    ++state.depth;
  }
  Rendering(const Rendering&) = delete;
  Rendering& operator=(const Rendering&) = delete;
  ~Rendering() { --state.depth; }

  static void check() {
    if (!state.runaway) return;
    throw CallError(fmt::format(
        "templates call each other more than {} deep or {} times; give the recursion an end",
        deepest, most_renderings));
  }

 private:
  static constexpr std::size_t deepest = 1024;
  static constexpr std::size_t most_renderings = 100'000;

  struct State {
    StackBudget stack;
    std::size_t depth;
    std::size_t count;
    bool runaway;
  };
  static inline thread_local State state{};
};

class TemplateScope : public FunctionScope {
 public:
  TemplateScope(const Library& library, const Value& variables)
      : FunctionScope(library), variables_(variables) {}

  [[nodiscard]] hcl::Resolved resolve(const hcl::Traversal& traversal,
                                      Diagnostics& /*diagnostics*/) const override {
    return {variables_.get(traversal.root())};  // `check_variables` has seen that it is there.
  }

 private:
  const Value& variables_;
};

void check_variables(const ParsedTemplate& parsed, const Value& variables) {
  if (!variables.type().is_keyed()) throw CallError(1, expected_but("a map or object", variables));
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (is_identifier(variables.key(i))) continue;
    throw CallError(
        1, fmt::format("{} is not a name that a template can use", quote(variables.key(i))));
  }
  for (const hcl::Traversal* traversal : parsed.uses.traversals) {
    if (variables.find(traversal->root()) != nullptr) continue;
    throw CallError(1, fmt::format("{} uses {}, which is not among the variables",
                                   traversal->range().place(), quote(traversal->root())));
  }
}

void throw_first_error(const Diagnostics& diagnostics) {
  for (const Diagnostic& problem : diagnostics) {
    if (!problem.is_error()) continue;
    std::string message = fmt::format("{}: {}", problem.range.place(), problem.summary);
    if (!problem.detail.empty()) message += ": " + problem.detail;
    if (!problem.remedy.empty()) message += " " + problem.remedy;
    if (message.ends_with('.')) message.pop_back();
    throw CallError(message);
  }
}

class TemplateRenderer {
 public:
  TemplateRenderer(const Context& context, const Library& library)
      : context_(context), library_(library) {}

  Value render_file(const Call& call) {
    return render(call[0].as_string(), read_bytes(context_, call[0]), call[1])
        .marked(call[0].marks());
  }

  Value render_string(const Call& call) {
    if (call[1].marks() != Marks::none) {
      throw CallError("the variables as a whole cannot be sensitive or ephemeral; mark each value");
    }
    return render("the template", call[0].as_string(), call[1]).marked(call[0].marks());
  }

 private:
  Value render(std::string_view name, std::string_view text, const Value& variables) {
    if (text.size() > limits::source_bytes) throw CallError("the template is too large");
    if (!is_valid_utf8(text)) throw CallError(fmt::format("{} is not UTF-8 text", name));
    consume(text, "\ufeff");
    const TemplatePtr parsed = cache_.get(name, text);
    throw_first_error(parsed->problems);
    check_variables(*parsed, variables);

    const Rendering rendering;
    Diagnostics diagnostics;
    Value result =
        hcl::evaluate(*parsed->file.expression, TemplateScope(library_, variables), diagnostics);
    Rendering::check();
    throw_first_error(diagnostics);
    return result;
  }

  const Context& context_;
  const Library& library_;
  TemplateCache cache_;
};

}  // namespace

Family template_functions(const Context& context, const Library& library) {
  Family family{"Templates"};
  const auto renderer = std::make_shared<TemplateRenderer>(context, library);
  family
      .add(
          "templatefile",
          "Renders a file as a template, which sees the keys of `vars` and the built-in functions.")
      .takes_string("path", Allow::marks)
      .takes_any("vars")
      .may_give_null()
      .gives(Type::dynamic(), [renderer](const Call& call) { return renderer->render_file(call); });
  family.add("templatestring", "Renders a string as a template, as `templatefile` does a file.")
      .takes_string("data", Allow::marks)
      .takes_any("vars", Allow::marks)
      .may_give_null()
      .gives(Type::dynamic(),
             [renderer](const Call& call) { return renderer->render_string(call); });
  return family;
}

}  // namespace loam::functions
