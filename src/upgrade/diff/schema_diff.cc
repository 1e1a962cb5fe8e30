#include "upgrade/diff/schema_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/strings.h"
#include "hcl/type_constraint.h"

namespace loam::upgrade {
namespace {

using ChangeKind = SchemaChange::Kind;

/// Types, functions, attributes, blocks and the fields of objects, in one form.
struct Part {
  std::string shape;  // Without its members.
  schema::Documentation documentation;
  bool required = false;
  bool settable = false;
  bool computed = false;
  bool sensitive = false;
  bool keyed = false;
  std::int64_t least = 0;  // Of blocks.
  std::int64_t most = 0;
  schema::BlockPtr block;  // Its members are these,
  Type object;             // or else these.
};
using Parts = std::map<std::string, Part>;

Part typed_part(Type type) {
  Part part{.keyed = type.is(TypeKind::map)};
  std::string closers;
  for (; type.is_collection(); type = type.element()) {
    part.shape += type.is(TypeKind::list) ? "list(" : type.is(TypeKind::set) ? "set(" : "map(";
    closers += ')';
  }
  part.object = type;
  part.shape += (type.is(TypeKind::object) ? "object" : hcl::type_text(type)) + closers;
  return part;
}

std::string block_shape(schema::Nesting nesting) {
  if (nesting == schema::Nesting::list) return "list of blocks";
  if (nesting == schema::Nesting::set) return "set of blocks";
  return nesting == schema::Nesting::map ? "map of blocks" : "block";
}

Parts members_of(const Part& parent) {
  Parts members;
  if (!parent.block) {
    for (const TypeAttribute& field : parent.object.attributes()) {
      Part& part = members[field.name] = typed_part(field.type);
      part.settable = parent.settable;
    }
    return members;
  }
  for (const schema::Attribute& attribute : parent.block->attributes) {
    Part& part = members[attribute.name] = typed_part(attribute.type);
    part.documentation = attribute.documentation;
    part.required = attribute.required;
    part.settable = attribute.required || attribute.optional;
    part.computed = attribute.computed;
    part.sensitive = attribute.sensitive;
    part.block = attribute.nested;
  }
  for (const schema::NestedBlock& nested : parent.block->blocks) {
    members[nested.name] = {.shape = block_shape(nested.nesting),
                            .documentation = nested.block->documentation,
                            .required = nested.min_items > 0,
                            .settable = true,
                            .keyed = nested.nesting == schema::Nesting::map,
                            .least = nested.min_items,
                            .most = nested.max_items,
                            .block = nested.block};
  }
  return members;
}

Parts types_of(const provider::ProviderSchema& schema, address::Mode mode) {
  Parts types;
  for (const std::string& name : schema.types(mode)) {
    const schema::BlockPtr block = schema.find(mode, name).block;
    types[name] = {.documentation = block->documentation, .block = block};
  }
  return types;
}

Parts functions_of(const provider::ProviderSchema& schema) {
  Parts functions;
  for (const provider::FunctionSignature& function : schema.functions()) {
    std::vector<std::string> types;
    types.reserve(function.parameters.size() + 1);
    for (const hcl::Parameter& one : function.parameters) types.push_back(hcl::type_text(one.type));
    if (function.variadic) types.push_back(hcl::type_text(function.variadic->type) + "...");
    functions[function.name] = {
        .shape = fmt::format("({}) {}", join(types, ", "), hcl::type_text(function.returns)),
        .documentation = {.text = function.description}};
  }
  return functions;
}

/// Whether one name is the other with words added, or spelled a little differently.
bool are_akin(const std::string& a, const std::string& b) {
  const auto words = [](const std::string& name) {
    const auto parts = split(name, '_');
    return std::set<std::string_view>(parts.begin(), parts.end());
  };
  return std::ranges::includes(words(a), words(b)) || std::ranges::includes(words(b), words(a)) ||
         a + "s" == b || b + "s" == a || replace_all(a, "_", "") == replace_all(b, "_", "");
}

bool have_same_members(const Part& a, const Part& b) {
  constexpr std::size_t too_few_to_tell = 2;
  if (!a.block || !b.block || a.block->type != b.block->type) return false;
  return a.block->type.attributes().size() > too_few_to_tell;
}

/// The new names of parts that are gone. Each has the old shape, and is the only one with a sign of
/// being the same thing.
std::map<std::string, std::string> infer_renames(const Parts& before, const Parts& after) {
  std::map<std::string, std::string> renames;
  std::map<std::string, std::size_t> claims;
  for (const auto& [old_name, old] : before) {
    if (after.contains(old_name)) continue;
    const std::string& text = old.documentation.text;
    std::vector<std::string> heirs;
    for (const auto& [name, part] : after) {
      if (part.shape != old.shape || part.settable != old.settable) continue;
      const bool is_advised =
          old.documentation.deprecated && text.find("`" + name + "`") != std::string::npos;
      if (is_advised ||
          (!before.contains(name) && (are_akin(old_name, name) || have_same_members(old, part) ||
                                      (!text.empty() && text == part.documentation.text)))) {
        heirs.push_back(name);
      }
    }
    if (heirs.size() == 1) ++claims[renames[old_name] = heirs[0]];
  }
  std::erase_if(renames, [&](const auto& rename) { return claims[rename.second] > 1; });
  return renames;
}

std::string role_text(const Part& part) {
  if (!part.settable) return "computed";
  return part.required ? "required" : part.computed ? "optional and computed" : "optional";
}

std::string limits_text(const Part& part) {
  return part.most == 0 ? fmt::format("{} or more", part.least)
                        : fmt::format("{} to {}", part.least, part.most);
}

class SchemaComparer {
 public:
  void compare(SchemaChange::Subject subject, const Parts& before, const Parts& after) {
    compare_members({.subject = subject}, before, after);
  }

  std::vector<SchemaChange> take() {
    std::vector<SchemaChange> all;
    all.reserve(changes_.size());
    for (auto& [kind, change] : changes_) all.push_back(std::move(change));
    return all;
  }

 private:
  static SchemaChange below(SchemaChange parent, const std::string& name, const Part& part) {
    if (parent.type.empty() && parent.subject != SchemaChange::Subject::settings) {
      parent.type = name;
    } else {
      parent.path.push_back({name, part.keyed});
    }
    return parent;
  }

  void note(const SchemaChange& where, ChangeKind kind, std::string before = {},
            std::string after = {}) {
    SchemaChange& change = changes_.emplace(kind, where)->second;
    change.kind = kind;
    change.before = std::move(before);
    change.after = std::move(after);
  }

  void compare_members(const SchemaChange& parent, const Parts& before, const Parts& after) {
    const std::map<std::string, std::string> renames = infer_renames(before, after);
    std::set<std::string> heirs;
    for (const auto& [name, old] : before) {
      const SchemaChange here = below(parent, name, old);
      if (const auto now = after.find(name); now != after.end()) {
        compare_part(here, old, now->second);
      } else if (const auto rename = renames.find(name); rename != renames.end()) {
        note(here, ChangeKind::renamed, name, rename->second);
        heirs.insert(rename->second);
      } else {
        note(here, ChangeKind::removed);
      }
    }
    for (const auto& [name, part] : after) {
      if (before.contains(name) || (heirs.contains(name) && !part.required)) continue;
      note(below(parent, name, part), part.required ? ChangeKind::required : ChangeKind::added);
    }
  }

  void compare_part(const SchemaChange& here, const Part& old, const Part& now) {
    if (old.shape != now.shape) note(here, ChangeKind::retyped, old.shape, now.shape);
    if (now.required && !old.required) {
      note(here, ChangeKind::required);
    } else if (old.settable && !now.settable) {
      note(here, ChangeKind::read_only);
    } else if (role_text(old) != role_text(now)) {
      note(here, ChangeKind::redeclared, role_text(old), role_text(now));
    }
    if (old.shape == now.shape && (now.least > std::max<std::int64_t>(old.least, 1) ||
                                   (now.most != 0 && (old.most == 0 || now.most < old.most)))) {
      note(here, ChangeKind::limited, limits_text(old), limits_text(now));
    }
    if (now.sensitive && !old.sensitive) note(here, ChangeKind::sensitive);
    if (now.documentation.deprecated && !old.documentation.deprecated) {
      note(here, ChangeKind::deprecated);
    }
    const Parts before = members_of(old);
    const Parts after = members_of(now);
    // Where an object has become a string, say, the new type says all.
    if (old.shape == now.shape || (!before.empty() && !after.empty())) {
      compare_members(here, before, after);
    }
  }

  std::multimap<ChangeKind, SchemaChange> changes_;
};

}  // namespace

std::vector<SchemaChange> compare_schemas(const provider::ProviderSchema& before,
                                          const provider::ProviderSchema& after) {
  using Subject = SchemaChange::Subject;
  SchemaComparer comparer;
  comparer.compare(Subject::settings, members_of({.block = before.settings().block}),
                   members_of({.block = after.settings().block}));
  for (const address::Mode mode :
       {address::Mode::managed, address::Mode::data, address::Mode::ephemeral}) {
    comparer.compare(subject_of(mode), types_of(before, mode), types_of(after, mode));
  }
  comparer.compare(Subject::function, functions_of(before), functions_of(after));
  return comparer.take();
}

SchemaChange::Subject subject_of(address::Mode mode) {
  using Subject = SchemaChange::Subject;
  if (mode == address::Mode::managed) return Subject::resource;
  return mode == address::Mode::data ? Subject::data_source : Subject::ephemeral;
}

}  // namespace loam::upgrade
