#include "engine/run/expansion.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "value/convert.h"

namespace loam::engine {
namespace {

using Shape = Expansion::Shape;

/// Evaluates one of the three arguments, and words its faults.
class RepetitionArgument {
 public:
  RepetitionArgument(std::string_view name, const hcl::Expression& expression,
                     const hcl::Scope& scope, Unknowns unknowns, Diagnostics& diagnostics)
      : name_(name), expression_(expression), unknowns_(unknowns), diagnostics_(diagnostics) {
    const std::size_t errors = diagnostics.error_count();
    value_ = hcl::evaluate(expression, scope, diagnostics);
    failed_ = diagnostics.error_count() != errors;
  }

  Expansion count() {
    if (!failed_ && !convert(value_, Type::number())) {
      fault("count-type"_code, "Incorrect value type")
          .because(fmt::format("count must be a number, and this {} is none.",
                               value_.type().friendly_name()))
          .fix("Use length(…) for a collection, or a conditional such as var.on ? 1 : 0.");
      return {};
    }
    if (!convert_to(Type::number(), "a whole number")) return {};
    const std::optional<std::int64_t> count = value_.as_number().to_int64();
    if (!count || *count < 0)
      return refuse("must be a whole number, zero or more", "Round it, or use max(0, …).");
    if (!within_limit(static_cast<std::size_t>(*count))) return {};
    Expansion expansion{Shape::count};
    expansion.instances.reserve(static_cast<std::size_t>(*count));
    for (std::int64_t index = 0; index < *count; ++index) {
      expansion.instances.push_back({address::InstanceKey(index)});
    }
    return expansion;
  }

  Expansion enabled() {
    if (value_.is_sensitive()) return refuse_sensitive();
    if (has(value_.marks(), Marks::ephemeral)) return refuse_ephemeral();
    if (!convert_to(Type::boolean(), "true or false")) return {};
    return {Shape::single, std::vector<Iteration>(value_.is_true() ? 1 : 0)};
  }

  Expansion for_each(bool lists_allowed) {
    if (failed_) return {};
    if (value_.is_sensitive()) return refuse_sensitive();
    if (has(value_.marks(), Marks::ephemeral)) return refuse_ephemeral();
    const Type type = value_.type();
    const bool is_list = lists_allowed && type.is_sequence() && !type.is(TypeKind::set);
    if (!type.is_keyed() && !type.is(TypeKind::set) && !type.is_dynamic() && !is_list) {
      return refuse(
          fmt::format("must be a map or a set of strings, not a {}", type.friendly_name()),
          "Wrap a list in toset(…), or build a map with a for expression.");
    }
    if (value_.is_null()) return refuse("is null", "Use {} for no instances.");
    if (!value_.is_known()) return refuse_unknown();
    if (!within_limit(value_.size())) return {};
    if (type.is(TypeKind::set)) return from_set();
    Expansion expansion{is_list ? Shape::count : Shape::for_each};
    expansion.instances.reserve(value_.size());
    for (std::size_t index = 0; index < value_.size(); ++index) {
      expansion.instances.push_back({is_list
                                         ? address::InstanceKey(static_cast<std::int64_t>(index))
                                         : address::InstanceKey(std::string(value_.key(index))),
                                     value_.elements()[index]});
    }
    return expansion;
  }

 private:
  Expansion from_set() {
    const Type element = value_.type().element();
    if (value_.size() != 0 && !element.is(TypeKind::string) && !element.is_dynamic()) {
      fault("for-each-set"_code, summary())
          .because(fmt::format("A set must hold strings, and this one holds a {}.",
                               element.friendly_name()))
          .fix("Build a map with a for expression, giving each element a string key.");
      return {};
    }
    if (!value_.is_wholly_known()) return refuse_unknown();
    Expansion expansion{Shape::for_each};
    for (const Value& key : value_.elements()) {
      if (key.is_null()) {
        fault("for-each-set"_code, summary())
            .because("The set holds a null, which cannot be a key.")
            .fix("Remove it with compact(…).");
        return {};
      }
      expansion.instances.push_back({address::InstanceKey(std::string(key.as_string())), key});
    }
    return expansion;
  }

  bool convert_to(Type type, std::string_view wanted) {
    if (failed_) return false;
    const ValueResult converted = convert(value_, type);
    if (value_.is_null() || !converted) {
      refuse(fmt::format("must be {}, not {}", wanted,
                         value_.is_null() ? "null" : "this " + value_.type().friendly_name()),
             "Give it a fallback, or correct the expression.");
    } else if (!value_.is_known()) {
      refuse_unknown();
    } else {
      value_ = *converted;
      return true;
    }
    return false;
  }

  bool within_limit(std::size_t instances) {
    if (instances <= limits::instances) return true;
    fault("too-many-instances"_code, summary())
        .because(fmt::format("One block may have at most {} instances.", limits::instances))
        .fix("Check the expression, or split the block.");
    return false;
  }

  [[nodiscard]] std::string summary() const { return fmt::format("Invalid {} argument", name_); }

  Diagnostic& fault(Code code, std::string summary) {
    return diagnostics_.error(code, std::move(summary)).at(hcl::range_of(expression_));
  }

  Expansion refuse(std::string_view reason, std::string remedy) {
    fault("invalid-repetition"_code, summary())
        .because(fmt::format("The value of {} {}.", name_, reason))
        .fix(std::move(remedy));
    return {};
  }

  Expansion refuse_sensitive() {
    return refuse("is sensitive, and the instances' addresses would reveal it",
                  "Take the keys from something that is not secret, or use nonsensitive(…).");
  }

  Expansion refuse_ephemeral() {
    return refuse("is ephemeral, and the instances that it decides are stored",
                  "Compute it from values that are not ephemeral.");
  }

  Expansion refuse_unknown() {
    if (unknowns_ == Unknowns::tolerated) return {};
    fault("unknown-repetition"_code, summary())
        .because(fmt::format("Which instances exist must be known while planning, but {} depends "
                             "on a value that is known only after apply.",
                             name_))
        .fix(
            "Compute it from values in the configuration, or first apply what it depends on "
            "with -target.")
        .caused_by_unknown = true;
    return {};
  }

  std::string_view name_;
  const hcl::Expression& expression_;
  Unknowns unknowns_;
  Diagnostics& diagnostics_;
  Value value_;
  bool failed_ = false;
};

}  // namespace

std::optional<std::size_t> Expansion::find(const address::InstanceKey& key) const {
  const auto found = std::partition_point(instances.begin(), instances.end(),
                                          [&](const Iteration& each) { return each.key < key; });
  if (found == instances.end() || found->key != key) return std::nullopt;
  return found - instances.begin();
}

std::optional<std::size_t> Expansion::find_loosely(const address::InstanceKey& key) const {
  if (const auto position = find(key)) return position;
  if (key.is_none()) return std::nullopt;
  const ValueResult other = convert(key.value(), key.name() ? Type::number() : Type::string());
  const auto respelt = other ? address::InstanceKey::from_value(*other) : std::nullopt;
  return respelt ? find(*respelt) : std::nullopt;
}

Value Expansion::collect(std::vector<Value> values) const {
  switch (shape) {
    case Shape::unknown: return Value::unknown();
    case Shape::single: return values.empty() ? Value::null() : std::move(values.front());
    case Shape::count: return Value::tuple(std::move(values));
    case Shape::for_each: break;
  }
  std::vector<Value::Entry> entries;
  entries.reserve(values.size());
  for (std::size_t position = 0; position < values.size(); ++position) {
    entries.emplace_back(*instances[position].key.name(), std::move(values[position]));
  }
  return Value::object(std::move(entries));
}

Expansion::Shape shape_of(const config::Repetition& repetition) {
  if (repetition.count) return Shape::count;
  return repetition.for_each ? Shape::for_each : Shape::single;
}

Expansion expand(const config::Repetition& repetition, const hcl::Scope& scope, Unknowns unknowns,
                 Diagnostics& diagnostics) {
  const auto argument = [&](std::string_view name, const hcl::Expression& expression) {
    return RepetitionArgument(name, expression, scope, unknowns, diagnostics);
  };
  if (repetition.count) return argument("count", *repetition.count).count();
  if (repetition.for_each) return argument("for_each", *repetition.for_each).for_each(false);
  if (repetition.enabled) return argument("enabled", *repetition.enabled).enabled();
  return {Shape::single, std::vector<Iteration>(1)};
}

Expansion expand_import(const hcl::Expression& for_each, const hcl::Scope& scope, Unknowns unknowns,
                        Diagnostics& diagnostics) {
  return RepetitionArgument("for_each", for_each, scope, unknowns, diagnostics).for_each(true);
}

}  // namespace loam::engine
