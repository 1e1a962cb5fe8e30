#include <algorithm>
#include <utility>

#include "functions/families.h"
#include "functions/support.h"
#include "value/convert.h"

namespace loam::functions {
namespace {

Type common_set_type(Arguments sets) {
  std::vector<Type> types;
  for (const Value& set : sets) {
    const Type element = set.type().element();
    const bool says_nothing = element.is_dynamic() && set.is_known() && set.size() == 0;
    if (!says_nothing) types.push_back(element);
  }
  const auto element = types.empty() ? Type::dynamic() : unify(types);
  if (!element) throw CallError("the elements of the sets have no type in common");
  return Type::set(*element);
}

Value run_setunion(const Call& call) {
  std::vector<Value> elements;
  for (const Value& argument : call.arguments) {
    const Value set = converted(argument, call.result_type);
    check_element_count(elements.size() + set.size());
    elements.insert(elements.end(), set.elements().begin(), set.elements().end());
  }
  return Value::set(call.result_type.element(), std::move(elements));
}

/// The elements of the first set that are in all of the others, or in none of them.
Value filter_first_set(const Call& call, bool keep_shared) {
  if (!all_wholly_known(call.arguments)) return Value::unknown(call.result_type);
  const Value first = converted(call[0], call.result_type);
  std::vector<Value> kept = copy_of(first.elements());
  for (const Value& argument : call.arguments.subspan(1)) {
    const Value other = converted(argument, call.result_type);
    const ValueSet members(other.elements().begin(), other.elements().end(), other.size());
    std::erase_if(kept, [&](const Value& value) { return members.contains(value) != keep_shared; });
  }
  return Value::set(call.result_type.element(), std::move(kept));
}

Value run_setintersection(const Call& call) { return filter_first_set(call, true); }
Value run_setsubtract(const Call& call) { return filter_first_set(call, false); }

Type setproduct_type(Arguments factors) {
  if (factors.size() < 2) throw CallError("at least two sets or lists are needed");
  std::vector<Type> types;
  bool ordered = true;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    const Type type = factors[i].type();
    if (!type.is_sequence()) throw CallError(i, expected_but("a set or list", factors[i]));
    const auto element = type.elements().empty() ? type.element() : unify(type.elements());
    if (!element) throw CallError(i, "its elements have no type in common");
    types.push_back(*element);
    ordered = ordered && is_ordered(type);
  }
  const Type row = Type::tuple(std::move(types));
  return ordered ? Type::list(row) : Type::set(row);
}

/// Row number `index` of the product, where the last column changes fastest.
Value product_row(const std::vector<std::vector<Value>>& columns, std::size_t index) {
  std::vector<Value> row(columns.size());
  for (std::size_t i = columns.size(); i-- > 0;) {
    row[i] = columns[i][index % columns[i].size()];
    index /= columns[i].size();
  }
  return Value::tuple(std::move(row));
}

Value run_setproduct(const Call& call) {
  Marks marks = Marks::none;
  std::size_t count = 1;
  for (const Value& factor : call.arguments) {
    marks |= factor.marks();
    count = saturating_product(count, factor.size());
  }
  if (!std::all_of(call.arguments.begin(), call.arguments.end(), has_known_length)) {
    return Value::unknown(call.result_type).marked(marks);
  }
  check_element_count(saturating_product(count, call.arguments.size()));

  const Type row_type = call.result_type.element();
  std::vector<std::vector<Value>> columns(call.arguments.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (const Value& element : call[i].elements()) {
      columns[i].push_back(converted(element, row_type.elements()[i]));
    }
  }
  std::vector<Value> rows(count);
  for (std::size_t i = 0; i < count; ++i) rows[i] = product_row(columns, i);
  if (!share_type(rows)) throw CallError("the elements of an argument have no type in common");
  const auto build = call.result_type.is(TypeKind::list) ? Value::list : Value::set;
  return build(row_type, std::move(rows)).marked(marks);
}

}  // namespace

Family set_functions() {
  Family family{"Sets"};
  const Type set = Type::set(Type::dynamic());
  family.add("setintersection", "The elements that all the sets have.")
      .takes("first_set", set, Allow::untyped)
      .takes_more("other_sets", set, Allow::untyped)
      .typed_by(common_set_type)
      .gives(set, run_setintersection);
  family
      .add("setproduct",
           "Every way to take one element from each argument, as tuples. The result is a list "
           "unless an argument is a set.")
      .takes_more("sets", Type::dynamic(), Allow::unknown | Allow::marks)
      .typed_by(setproduct_type)
      .gives(Type::dynamic(), run_setproduct);
  family.add("setsubtract", "The elements of `a` that are not in `b`.")
      .takes("a", set, Allow::untyped)
      .takes("b", set, Allow::untyped)
      .typed_by(common_set_type)
      .gives(set, run_setsubtract);
  family.add("setunion", "The elements that any of the sets has.")
      .takes("first_set", set, Allow::untyped)
      .takes_more("other_sets", set, Allow::untyped)
      .typed_by(common_set_type)
      .gives(set, run_setunion);
  return family;
}

}  // namespace loam::functions
