#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace loam::upgrade {

/// Prints steps as they happen, each with what it has to tell below it.
class StepTree {
 public:
  StepTree(std::function<void(std::string_view)> print, bool color)
      : print_(std::move(print)), color_(color) {}

  void title(std::string_view text) const;
  void step(std::string_view title);
  /// A part of the current step.
  void branch(std::string_view title, bool is_last);
  void details(std::string_view lines) const;
  void end(std::string_view text, bool failed) const;

 private:
  std::function<void(std::string_view)> print_;
  bool color_;
  std::string indent_;
};

}  // namespace loam::upgrade
