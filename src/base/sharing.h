#pragma once

#include <functional>
#include <memory>
#include <string>

namespace loam {

/// While one of these lives, all the projects of the process share what is immutable and costly to
/// load, such as parsed files and schemas. It is freed when the last of them ends. Thread-safe.
class Sharing {
 public:
  Sharing();
  Sharing(const Sharing&) = delete;
  Sharing& operator=(const Sharing&) = delete;
  ~Sharing();

  [[nodiscard]] static bool is_on();

  /// The same default-made `T` for all who give `key`, which must therefore name the type too. With
  /// no sharing, a new one.
  template <typename T>
  [[nodiscard]] static std::shared_ptr<T> slot(const std::string& key) {
    return std::static_pointer_cast<T>(find_or_add(key, [] { return std::make_shared<T>(); }));
  }

 private:
  static std::shared_ptr<void> find_or_add(const std::string& key,
                                           const std::function<std::shared_ptr<void>()>& make);
};

}  // namespace loam
