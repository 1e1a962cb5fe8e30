#include "render/diff/diff.h"

#include <algorithm>

#include "base/strings.h"

namespace loam::render {
namespace {

using Shape = Diff::Shape;
using Compare = std::function<Diff(const Sides&)>;

Edit edit_between(bool existed, bool exists, bool same) {
  if (existed != exists) return exists ? Edit::add : Edit::remove;
  return same ? Edit::none : Edit::change;
}

Diff node(Shape shape, Edit edit, const Sides& sides) {
  return {.shape = shape, .edit = edit, .forces_replacement = sides.replacing.ends_here()};
}

/// Its edit is provisional until `adopt` has seen the members.
Diff container(Shape shape, const Sides& sides) {
  return node(shape,
              edit_between(sides.before.value.is_present(), sides.after.value.is_present(), true),
              sides);
}

void adopt(Diff& parent, Diff child, std::optional<std::string_view> name = std::nullopt) {
  if (child.edit != Edit::none && child.edit != parent.edit) parent.edit = Edit::change;
  if (name) child.name = *name;
  parent.children.push_back(std::move(child));
}

Diff diff_leaf(const Sides& sides, bool is_text) {
  const Side& before = sides.before;
  const Side& after = sides.after;
  Diff diff =
      node(Shape::leaf,
           edit_between(before.exists, after.exists, look_alike(before.value, after.value)), sides);
  diff.is_text = is_text;
  diff.before = before.value;
  diff.after = after.value;
  return diff;
}

Diff hidden(Shape shape, Diff inner, const Sides& sides) {
  Diff diff = node(shape, inner.edit, sides);
  diff.was_sensitive = sides.before.value.is_sensitive();
  diff.is_sensitive = sides.after.value.is_sensitive();
  if (diff.edit == Edit::none && diff.was_sensitive != diff.is_sensitive && sides.exists()) {
    diff.edit = Edit::change;
  }
  diff.children.push_back(std::move(inner));
  return diff;
}

bool has_secret_side(const Sides& sides) {
  return sides.before.value.is_sensitive() || sides.after.value.is_sensitive();
}

/// Deals with sensitive and unknown values, and leaves the rest to `compare`.
template <typename Plain>
Diff guarded(const Sides& sides, const Plain& compare) {
  if (has_secret_side(sides)) {
    return hidden(Shape::sensitive, guarded(sides.unmarked(), compare), sides);
  }
  if (sides.after.value.is_known()) return compare(sides);
  Diff diff = node(Shape::unknown, sides.before.exists ? Edit::change : Edit::add, sides);
  if (sides.before.exists) {
    const Sides old = sides.only_before();
    diff.children.push_back(old.before.value.is_null() ? diff_leaf(old, false) : compare(old));
  }
  return diff;
}

Diff diff_by_key(Shape shape, const Sides& sides, const Compare& compare) {
  Diff diff = container(shape, sides);
  for (const std::string_view key : sides.keys()) adopt(diff, compare(sides.member(key)), key);
  return diff;
}

/// `compare` is told the index.
Diff diff_by_index(const Sides& sides,
                   const std::function<Diff(const Sides&, std::size_t)>& compare) {
  Diff diff = container(Shape::list, sides);
  const std::size_t size = std::max(sides.before.value.size(), sides.after.value.size());
  for (std::size_t i = 0; i < size; ++i) adopt(diff, compare(sides.element({i, i}), i));
  return diff;
}

/// Elements move, so a path says nothing about which of them matter.
Diff diff_matches(Shape shape, Sides sides, const std::vector<Match>& matches,
                  const Compare& compare) {
  sides.relevant.reset();
  Diff diff = container(shape, sides);
  diff.children.reserve(matches.size());
  for (const Match& match : matches) adopt(diff, compare(sides.element(match)));
  return diff;
}

Diff diff_list(const Sides& sides, bool (*related)(const Value&, const Value&),
               const Compare& compare) {
  const auto before = sides.before.value.elements();
  const auto after = sides.after.value.elements();
  const auto matches = align(number_by_look(before, after), [&](std::size_t x, std::size_t y) {
    return related(before[x], after[y]);
  });
  return diff_matches(Shape::list, sides, matches, compare);
}

Diff diff_set(const Sides& sides, const Compare& compare) {
  const auto after = sides.after.value.elements();
  const Numbered items = number_by_look(sides.before.value.elements(), after);
  std::vector<std::size_t> place_after(items.kinds, Match::none);
  for (std::size_t y = 0; y < after.size(); ++y) {
    if (after[y].is_known()) place_after[items.after[y]] = y;
  }
  std::vector<Match> matches;
  std::vector<bool> kept(after.size());
  for (std::size_t x = 0; x < items.before.size(); ++x) {
    const std::size_t y = std::exchange(place_after[items.before[x]], Match::none);
    if (y != Match::none) kept[y] = true;
    matches.push_back({x, y});
  }
  for (std::size_t y = 0; y < after.size(); ++y) {
    if (!kept[y]) matches.push_back({Match::none, y});
  }
  return diff_matches(Shape::set, sides, matches, compare);
}

/// Strings of which one is a heredoc, with a line in common.
bool related_texts(const Value& a, const Value& b) {
  if (!a.is(TypeKind::string) || !b.is(TypeKind::string) || !a.is_present() || !b.is_present() ||
      !(is_multiline(a.as_string()) || is_multiline(b.as_string()))) {
    return false;
  }
  const Numbered lines = number_lines(split(a.as_string(), '\n'), split(b.as_string(), '\n'));
  return std::ranges::min(lines.after) <= std::ranges::max(lines.before);
}

bool related_untyped(const Value& a, const Value& b) {
  return (erased_kind(a) == TypeKind::object && erased_kind(b) == TypeKind::object) ||
         related_texts(a, b);
}

Diff diff_erased(const Sides& sides, TypeKind kind) {
  if (kind == TypeKind::object) return diff_by_key(Shape::object, sides, diff_untyped);
  if (kind == TypeKind::list) return diff_list(sides, related_untyped, diff_untyped);
  return diff_leaf(sides, kind == TypeKind::string);
}

Diff diff_known_untyped(const Sides& sides) {
  const TypeKind before = erased_kind(sides.before.value);
  const TypeKind after = erased_kind(sides.after.value);
  if (!sides.before.exists) return diff_erased(sides, after);
  if (!sides.after.exists || before == after) return diff_erased(sides, before);
  Diff diff{.shape = Shape::retyped, .edit = Edit::change};
  diff.children.push_back(diff_erased(sides.only_before(), before));
  diff.children.push_back(diff_erased(sides.only_after(), after));
  return diff;
}

Diff diff_known_typed(const Sides& sides, Type type) {
  const auto element = [&](const Sides& part) { return diff_typed(part, type.element()); };
  switch (type.kind()) {
    case TypeKind::dynamic: {
      // OpenTofu marks nothing in a value of dynamic type as forcing replacement.
      return diff_known_untyped({sides.before, sides.after, {}, sides.relevant});
    }
    case TypeKind::map: return diff_by_key(Shape::map, sides, element);
    case TypeKind::set: return diff_set(sides, element);
    case TypeKind::list: {
      const auto always = [](const Value& /*a*/, const Value& /*b*/) { return true; };
      return diff_list(sides, type.element().is(TypeKind::object) ? +always : related_texts,
                       element);
    }
    case TypeKind::tuple: {
      return diff_by_index(sides, [&](const Sides& part, std::size_t index) {
        return diff_typed(part, index < type.elements().size() ? type.elements()[index] : Type());
      });
    }
    case TypeKind::object: break;
    default: return diff_leaf(sides, type.is(TypeKind::string));
  }
  Diff diff = container(Shape::object, sides);
  for (const TypeAttribute& attribute : type.attributes()) {
    const Sides part = sides.attribute(attribute.name);
    if (part.exists()) adopt(diff, diff_typed(part, attribute.type), attribute.name);
  }
  return diff;
}

/// Of nested attributes or blocks, whose elements `compare` knows.
Diff diff_collection(const Sides& sides, schema::Nesting nesting, const Compare& compare) {
  if (nesting == schema::Nesting::map) return diff_by_key(Shape::map, sides, compare);
  if (nesting == schema::Nesting::set) return diff_set(sides, compare);
  return diff_by_index(sides, [&](const Sides& part, std::size_t) { return compare(part); });
}

bool is_single(schema::Nesting nesting) {
  return nesting == schema::Nesting::single || nesting == schema::Nesting::group;
}

Diff diff_attribute(const Sides& sides, const schema::Attribute& attribute);

/// `legacy` takes an empty string for a null, as providers of the old SDK mix them up.
void adopt_attributes(Diff& parent, const Sides& sides, const schema::Block& block, bool legacy) {
  for (const schema::Attribute& attribute : block.attributes) {
    Sides part = sides.attribute(attribute.name);
    if (!sides.after.value.is_known()) part.after = {Value::unknown(), true};
    for (Side* side : {&part.before, &part.after}) {
      const Value& value = side->value;
      if (legacy && value.is(TypeKind::string) && value.is_present() && value.as_string().empty()) {
        *side = {Value().marked(value.marks()), false};
      }
    }
    if (attribute.write_only) {
      adopt(parent, node(Shape::write_only, Edit::none, part), attribute.name);
    } else if (part.exists()) {
      adopt(parent, diff_attribute(part, attribute), attribute.name);
    }
  }
  // Nothing is known of a write-only value, so it is taken to go the way of the other attributes.
  for (Diff& child : parent.children) {
    if (child.shape == Shape::write_only) child.edit = parent.edit;
  }
}

/// An object that becomes unknown is shown with each of its attributes becoming so.
Diff with_unknown_attributes(const Sides& sides, Shape when_hidden, const Compare& compare) {
  const Sides plain = has_secret_side(sides) ? sides.unmarked() : sides;
  Diff diff = guarded(plain, [&](const Sides& /*known*/) { return compare(plain); });
  if (has_secret_side(sides)) return hidden(when_hidden, std::move(diff), sides);
  return diff;
}

Diff diff_nested_object(const Sides& whole, const schema::Block& block) {
  return with_unknown_attributes(whole, Shape::sensitive, [&](const Sides& sides) {
    Diff diff = container(Shape::object, sides);
    diff.nested = true;
    adopt_attributes(diff, sides, block, false);
    return diff;
  });
}

Diff diff_attribute(const Sides& sides, const schema::Attribute& attribute) {
  if (!attribute.nested) return diff_typed(sides, attribute.type);
  const auto object = [&](const Sides& part) {
    return diff_nested_object(part, *attribute.nested);
  };
  if (is_single(attribute.nesting)) return object(sides);
  return guarded(sides, [&](const Sides& known) {
    Diff diff = diff_collection(known, attribute.nesting, object);
    diff.nested = true;
    return diff;
  });
}

Diff diff_blocks(const Sides& sides, const schema::NestedBlock& nested) {
  const auto one = [&](const Sides& part) { return diff_block(part, *nested.block); };
  Diff diff = container(Shape::blocks, sides);
  if (is_single(nested.nesting)) {
    diff.children.push_back(one(sides));
    diff.edit = diff.children.front().edit;
    return diff;
  }
  diff = diff_collection(sides, nested.nesting, one);
  diff.shape = Shape::blocks;
  for (Diff& child : diff.children) {
    const bool is_secret = (child.edit != Edit::add && sides.before.value.is_sensitive()) ||
                           (child.edit != Edit::remove && sides.after.value.is_sensitive());
    if (!is_secret) continue;
    std::optional<std::string> name = child.name;
    const bool forces_replacement = child.forces_replacement;
    child = hidden(Shape::sensitive_block, std::move(child), sides);
    child.name = std::move(name);
    child.forces_replacement = forces_replacement;
  }
  return diff;
}

/// OpenTofu shows blocks that become unknown as one block, which it reads by the schema of their
/// parent, and does not count that as a change of the parent.
Diff diff_unknown_blocks(const Sides& sides, const std::string& name, const schema::Block& parent) {
  Diff diff = node(Shape::blocks, Edit::none, sides);
  diff.name = name;
  diff.children.push_back(diff_block(sides, parent));
  return diff;
}

}  // namespace

Diff diff_untyped(const Sides& sides) {
  if (sides.after.value.is_known() || !sides.before.value.is_null()) {
    return guarded(sides, diff_known_untyped);
  }
  Sides added = sides;  // A null that becomes unknown is shown as an addition.
  added.before.exists = false;
  return guarded(added, diff_known_untyped);
}

Diff diff_typed(const Sides& sides, Type type) {
  return guarded(sides, [&](const Sides& known) { return diff_known_typed(known, type); });
}

Diff diff_block(const Sides& sides, const schema::Block& block) {
  return with_unknown_attributes(sides, Shape::sensitive_block, [&](const Sides& plain) {
    Diff diff = container(Shape::block, plain);
    adopt_attributes(diff, plain, block, true);
    for (const schema::NestedBlock& nested : block.blocks) {
      const Sides part = plain.attribute(nested.name);
      if (!part.after.value.is_known()) {
        diff.children.push_back(diff_unknown_blocks(part, nested.name, block));
      } else if (part.exists()) {
        adopt(diff, diff_blocks(part, nested), nested.name);
      }
    }
    return diff;
  });
}

}  // namespace loam::render
