#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What an SDK holds, in no language in particular.
namespace loam::codegen {

enum class Container : std::uint8_t { list, set, map };
enum class Leaf : std::uint8_t { any, string, number, boolean, shape };

/// A type: `map(list(string))` is the containers map and list around the leaf string.
struct Form {
  std::vector<Container> containers;  // Outermost first.
  Leaf leaf = Leaf::any;
  std::size_t shape = 0;  // An index into the unit's shapes.

  /// Without the outermost container.
  [[nodiscard]] Form element() const {
    return {{containers.begin() + 1, containers.end()}, leaf, shape};
  }
};

struct Field {
  std::string name;  // As the configuration language spells it.
  Form form;
  std::string doc;  // One paragraph.
  bool required = false;
  bool settable = true;
  bool deprecated = false;
  bool one_block = false;  // At most one block is given, though it is read as a list.
};

/// An object type or a body. Equal ones are shared within a unit, which keeps schemas small that
/// repeat a tree of blocks at every level.
struct Shape {
  std::vector<Field> fields;
  std::string doc;
  bool is_block = false;  // Written as a block, so no expression can stand for it.
  std::string name;  // Of the type that gives it; references to it add "Ref". Empty for a root.
  bool settable = false;  // Whether it is given anywhere,
  bool readable = false;  // and whether it is read.
};

struct Function {
  std::string name;
  std::string call;  // `provider::aws::arn_parse`
  std::string doc;
  std::vector<Field> parameters;
  bool variadic = false;  // The last parameter may be given any number of times.
  Form result;
};

enum class UnitKind : std::uint8_t { resource, data, ephemeral, provider, module, functions };

/// What one source file declares, and so the least that a program loads.
struct Unit {
  UnitKind kind = UnitKind::resource;
  std::string name;       // A resource's type, a provider's local name or a module's name.
  std::string type_name;  // `AwsVpc`, `DataAwsAmi`, `AwsProvider`.
  std::string doc;
  bool deprecated = false;
  std::string provider;  // The local name, if the type's first word does not imply it.
  std::string source;    // Of a module.
  std::string version;

  std::vector<Shape> shapes;  // Each comes after those that it uses.
  std::size_t arguments = 0;  // The root shapes. They differ only for a module.
  std::size_t attributes = 0;
  std::vector<Function> functions;

  /// Whether a field is written as blocks.
  [[nodiscard]] bool is_block(const Form& form) const {
    return form.leaf == Leaf::shape && shapes[form.shape].is_block;
  }
  /// "resource", "data" or "ephemeral".
  [[nodiscard]] std::string_view block_type() const {
    return kind == UnitKind::data ? "data" : kind == UnitKind::ephemeral ? "ephemeral" : "resource";
  }
};

struct ProviderPackage {
  std::string name;  // The local one.
  std::string source;
  std::string version;  // Empty for the built-in provider.
  std::vector<Unit> units;
};

struct Package {
  std::vector<ProviderPackage> providers;  // Sorted by name.
  std::vector<Unit> modules;
  Unit functions;  // The built-in ones.
  /// Go only: how the SDK's folder is imported, and whether it is a Go module of its own.
  std::string import_path;
  bool own_go_module = false;
};

}  // namespace loam::codegen
