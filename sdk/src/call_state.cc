#include "call_state.h"

#include <fmt/core.h>

#include <algorithm>

#include "access.h"

namespace loam::sdk::detail {

void CallState::error(std::string summary, std::string detail, Path path) {
  problems.push_back({true, std::move(summary), std::move(detail), std::move(path)});
}

void CallState::warning(std::string summary, std::string detail, Path path) {
  problems.push_back({false, std::move(summary), std::move(detail), std::move(path)});
}

bool CallState::failed() const { return std::ranges::any_of(problems, &Problem::is_error); }

bool CallState::attempt(std::string_view task, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& thrown) {
    error(thrown.what(), thrown.detail(), Access::path(thrown.path()));
  } catch (const std::exception& thrown) {
    error(fmt::format("Cannot {}", task), thrown.what());
  } catch (...) {
    error(fmt::format("Cannot {}", task), "The provider threw what is not a std::exception.");
  }
  return !failed();
}

Path sayable_part(const Path& path) {
  return {path.begin(), std::ranges::find_if(path, [](const PathStep& step) {
            const Value& key = step.key;
            const bool is_position = key.is(TypeKind::number) && key.as_number().to_int64();
            return !key.is_present() || !(key.is(TypeKind::string) || is_position);
          })};
}

std::string path_words(const Path& path) {
  std::string words;
  for (const PathStep& step : path) {
    words += sayable_part({step}).empty() ? "[*]" : path_text({step});
  }
  return words.starts_with('.') ? words.substr(1) : words;
}

std::string sentence(const ValueError& error) {
  if (error.path.empty()) return fmt::format("The value {}.", error.message);
  return fmt::format("The value of {} {}.", path_words(error.path), error.message);
}

}  // namespace loam::sdk::detail
