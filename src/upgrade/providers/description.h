#pragma once

#include <list>
#include <string>

#include "upgrade/providers/root.h"

// The words for an upgrade that has at least one move.
namespace loam::upgrade {

/// "hashicorp/local from 2.2.1 to 2.5.3", or "3 providers".
[[nodiscard]] std::string upgrade_subject(const std::list<Root>& roots);
[[nodiscard]] std::string branch_name(const std::list<Root>& roots);
/// A subject line, and Markdown for a pull request. It holds no value from a plan.
[[nodiscard]] std::string commit_message(const std::list<Root>& roots);

}  // namespace loam::upgrade
