#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "net/google/credentials.h"
#include "net/http.h"

namespace loam::net::google {

struct BucketSettings {
  std::string name;
  /// As in "https://storage.googleapis.com/storage/v1/". If it is empty, `STORAGE_EMULATOR_HOST` is
  /// looked at, which also turns credentials off.
  std::string endpoint;
  CredentialSettings credentials;
};

struct Object {
  std::string bytes;
  std::string generation;
};

/// How an object is encrypted. At most one is set.
struct ObjectKey {
  std::string customer_key;  // 32 bytes.
  std::string kms_key_name;
};

/// A bucket of Cloud Storage, through its JSON API. Throws `CloudError` or `HttpError`.
/// Thread-safe.
class Bucket {
 public:
  /// `http` must outlive this.
  Bucket(const HttpClient& http, BucketSettings settings);

  /// Empty if the object or the bucket does not exist.
  [[nodiscard]] std::optional<Object> read(std::string_view name, const ObjectKey& key = {}) const;
  /// Saves an object, which must exist, as the file at `path`.
  void download(std::string_view name, const std::string& path) const;
  /// All names that start with `prefix`; with a delimiter, those that have none after it.
  [[nodiscard]] std::vector<std::string> list(std::string_view prefix,
                                              std::string_view delimiter = {}) const;

  /// Gives the new generation. With `if_generation` ("0" for "must not exist"), gives nothing if
  /// the object has another.
  std::optional<std::string> write(std::string_view name, std::string_view bytes,
                                   const ObjectKey& key = {},
                                   std::string_view if_generation = {}) const;
  /// False if the object has another generation. One that does not exist is fine.
  bool remove(std::string_view name, std::string_view if_generation = {}) const;

  /// "gs://bucket/name"
  [[nodiscard]] std::string url(std::string_view name) const;
  /// The same, followed by the server unless that is Google's own.
  [[nodiscard]] std::string place(std::string_view name) const;

 private:
  [[nodiscard]] Request request(std::string method, std::string_view name,
                                const Fields& query) const;
  [[nodiscard]] Response send(const Request& request) const;

  const HttpClient& http_;
  std::string name_;
  std::string api_;     // Ends in "/storage/v1/".
  std::string upload_;  // Ends in "/upload/storage/v1/".
  std::optional<Credentials> credentials_;
};

}  // namespace loam::net::google
