#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "plan/plan.h"

namespace loam::testing::check {

struct ImportId {
  std::string text;
  bool secret = false;
  std::string why_none;  // If set, the rest means nothing.
};

/// Which id each object is imported by, and which attributes need not come back.
class ImportRules {
 public:
  /// `ids` are `TARGET=TEMPLATE`, and `ignored` are `TARGET.ATTRIBUTE`. A target is a resource
  /// type, a resource or an instance. A template has `{ATTRIBUTE}` for the object's values.
  ImportRules(const std::vector<std::string>& ids, const std::vector<std::string>& ignored,
              Diagnostics& diagnostics);

  /// Reports the rules that name no object or attribute of the plan that creates the example.
  void check_against(const plan::Plan& plan, Diagnostics& diagnostics) const;

  [[nodiscard]] ImportId id_of(const address::Instance& address, const Value& object) const;
  [[nodiscard]] std::set<std::string> ignored_of(const address::Instance& address) const;

 private:
  std::map<std::string, std::string> templates_;          // By target.
  std::map<std::string, std::set<std::string>> ignored_;  // By target.
};

}  // namespace loam::testing::check
