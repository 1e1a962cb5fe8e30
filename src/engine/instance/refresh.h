#pragma once

#include <optional>
#include <string>

#include "engine/instance/subject.h"

// Finding out what exists. Each step gives nothing after adding an error.
namespace loam::engine {

/// An object in both its forms. Where there is none, the first is null and so is the second.
struct Prior {
  state::ObjectPtr object;
  Value value;  // With marks.
};

/// Brings a stored object to the provider's current schema.
[[nodiscard]] std::optional<Prior> upgrade(Subject& subject, const state::Object& stored);

/// The same for an object that a `moved` block has brought from another resource type.
[[nodiscard]] std::optional<Prior> change_type(Subject& subject, const state::Object& stored,
                                               const address::Provider& source_provider,
                                               const std::string& source_type);

/// Asks the provider what the object is like now.
[[nodiscard]] std::optional<Prior> refresh(Subject& subject, const Prior& prior);

/// Adopts the existing object that `id` names, and refreshes it.
[[nodiscard]] std::optional<Prior> adopt(Subject& subject, const std::string& id);

}  // namespace loam::engine
