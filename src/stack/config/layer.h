#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "functions/stack_budget.h"
#include "stack/config/reading.h"

// The inside of `read_unit`. Every name is evaluated when it is first used, so files need no order.
namespace loam::stack {

class Reading;

/// What all the files of one `read_unit` share.
struct ReadState {
  Session& session;
  const ReadRequest& request;
  UnitSettings& result;
  Diagnostics& diagnostics;             // For errors that `try` must not hide.
  std::vector<std::string> open_files;  // Each is being read by the one before it.
  std::size_t depth = 0;                // Of names that wait for other names.
  bool holds_programs = false;          // Then functions that run one give an unknown.
  functions::StackBudget stack;
};

/// One file, as its expressions see the world.
class Layer final : public hcl::Scope {
 public:
  /// `inclusion` is the block that includes it; it has no type for the including file itself.
  Layer(Reading& reading, std::string path, Section inclusion);

  [[nodiscard]] Reading& reading() const { return reading_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Section& inclusion() const { return inclusion_; }
  [[nodiscard]] bool is_included() const { return !inclusion_.type.empty(); }
  [[nodiscard]] Merge merge() const;
  [[nodiscard]] const Syntax& syntax() const { return syntax_; }

  [[nodiscard]] Value locals() const;
  /// Null if the file has no such block.
  [[nodiscard]] const Section* block(std::string_view type, std::string_view label) const;
  /// A section with only the attribute or the blocks of this name.
  [[nodiscard]] const Section& part(std::string_view name) const;

  [[nodiscard]] hcl::Resolved resolve(const hcl::Traversal& traversal,
                                      Diagnostics& diagnostics) const override;
  [[nodiscard]] const hcl::Function* function(std::string_view name, const Range& range,
                                              Diagnostics& diagnostics) const override;

 private:
  /// Calls `make` unless `key` is being made already, which is an error.
  void guard(const std::string& key, const Range& range, const std::function<void()>& make) const;
  [[nodiscard]] Value local(const hcl::Attribute& attribute) const;
  [[nodiscard]] Section evaluate(const Syntax& block, Diagnostics& diagnostics) const;
  void read_attribute(const hcl::Attribute& attribute, Section& into,
                      Diagnostics& diagnostics) const;
  [[nodiscard]] Diagnostics& diagnostics_for(std::string_view name) const;
  [[nodiscard]] std::optional<hcl::Resolved> look_up(const hcl::Traversal& traversal,
                                                     Diagnostics& diagnostics) const;

  Reading& reading_;
  std::string path_;
  Section inclusion_;
  const Syntax& syntax_;
  std::map<std::string_view, const hcl::Attribute*> declared_locals_;

  mutable std::set<std::string> in_progress_;
  mutable std::map<std::string, Value> locals_;
  mutable std::map<const Syntax*, Section> blocks_;
  mutable std::map<std::string, Section, std::less<>> parts_;
  mutable std::map<std::string, hcl::Function, std::less<>> functions_;
};

/// A file with those that it includes.
class Reading {
 public:
  Reading(ReadState& state, const std::string& path, Diagnostics& diagnostics);
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;
  ~Reading();

  [[nodiscard]] ReadState& state() const { return state_; }
  [[nodiscard]] Diagnostics& diagnostics() const { return diagnostics_; }
  /// What `get_terragrunt_dir` gives.
  [[nodiscard]] const std::string& directory() const { return directory_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// The file itself, and then its includes in their order.
  [[nodiscard]] const std::deque<Layer>& layers() const { return layers_; }

  /// Evaluates everything, and notes the dependencies.
  [[nodiscard]] Section merged();
  /// The same, as `read_terragrunt_config` gives it.
  [[nodiscard]] Value as_value();

  /// These give nothing if there is no such name. `asker` sees its own blocks, merged or not.
  [[nodiscard]] std::optional<Value> dependency(const Layer& asker, const std::string& name);
  [[nodiscard]] std::optional<Value> feature(const Layer& asker, const std::string& name);
  [[nodiscard]] std::optional<Value> values();
  /// One member of an included file, or all of them if `name` is empty.
  [[nodiscard]] Value exposed(const Layer& layer, std::string_view name);

 private:
  void include(const Syntax& block);
  [[nodiscard]] std::optional<Section> merged_block(const Layer& asker, std::string_view type,
                                                    std::string_view label) const;
  void note_needs(const Section& settings);
  [[nodiscard]] Value with_results(const Layer& layer, const Section& settings,
                                   std::string_view only);

  ReadState& state_;
  Diagnostics& diagnostics_;
  std::string directory_;
  const Shape& shape_;
  std::deque<Layer> layers_;
  std::map<std::string, Value> dependencies_;  // By the place of their block.
};

/// One of Terragrunt's functions, or a built-in one that works a little differently here. It must
/// not outlive the layer. Nothing if `name` is neither.
[[nodiscard]] std::optional<hcl::Function> layer_function(const Layer& layer,
                                                          std::string_view name);

}  // namespace loam::stack
