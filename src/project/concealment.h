#pragma once

#include <optional>
#include <set>
#include <string>

#include "plan/plan.h"
#include "value/secret_texts.h"

// A unit of a tree may be given a secret for a variable that is not declared sensitive. Marking it
// would break a `for_each` and change the state. So the engine works without marks, the plan gets a
// note of where the secrets went, and only a copy that is shown is marked.
namespace loam::project {

/// Each is an object by name or address. A member is `true` if all of that thing is secret, or else
/// again such an object, of its attributes or keys. Lists and sets add no level.
struct SecretPlaces {
  Value variables;
  Value resources;
  Value outputs;
};

void note_secret_places(plan::Plan& plan, const SecretPlaces& places);

/// The plan as it may be shown: marked at the noted places and wherever the text of a secret is.
/// `more` are secrets that no variable holds. Nothing if there is nothing to hide.
[[nodiscard]] std::optional<plan::Plan> concealed(const plan::Plan& plan, SecretTexts more = {});

/// The names of the outputs that are noted.
[[nodiscard]] std::set<std::string> concealed_outputs(const plan::Plan& plan);

}  // namespace loam::project
