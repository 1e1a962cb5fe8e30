#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "server/http/message.h"
#include "server/model/codec.h"
#include "server/model/redaction.h"
#include "server/model/refusal.h"

namespace loam::server::api {

inline constexpr const char* json_type = "application/json";
inline constexpr const char* html_type = "text/html; charset=utf-8";
inline constexpr const char* text_type = "text/plain; charset=utf-8";

[[nodiscard]] http::Response json_reply(std::string json = "{}");
/// An object whose members are all text.
[[nodiscard]] http::Response texts_reply(
    std::initializer_list<std::pair<std::string_view, std::string_view>> members);
/// As Google's APIs give it. With no `status`, the one that Google maps the code to.
[[nodiscard]] http::Response error_reply(const Refusal& refusal, int status = 0);
[[nodiscard]] http::Response sign_in_reply();

/// The one way from a record to what a reader sees, and to what filters and orders look at.
template <typename Record>
[[nodiscard]] std::string shown_json(const Record& record, [[maybe_unused]] Role reader) {
  if constexpr (std::derived_from<Record, Settings>) {
    return to_json(redacted(record, reader), Form::shown);
  } else {
    return to_json(record, Form::shown);
  }
}

template <typename Record>
[[nodiscard]] http::Response record_reply(const Record& record, Role reader = Role::viewer) {
  return json_reply(shown_json(record, reader));
}

}  // namespace loam::server::api
