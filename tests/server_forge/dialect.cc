#include "server_forge/dialect.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/strings.h"

namespace loam::test {

bool Router::is(std::string_view pattern, std::initializer_list<std::string_view> parameters) {
  const auto method_and_path = split(pattern, ' ');
  if (method_and_path[0] != request_.method || !request_.path.starts_with(prefix_)) return false;
  const std::string_view path = std::string_view(request_.path).substr(prefix_.size());
  const auto wanted = split(method_and_path[1], '/');
  auto given = split(path, '/');
  if (wanted.back() == "**" && given.size() > wanted.size()) {
    given.resize(wanted.size());
    given.back() = path.substr(static_cast<std::size_t>(given.back().begin() - path.begin()));
  }
  if (given.size() != wanted.size()) return false;
  captured_.clear();
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (wanted[i].starts_with('*')) {
      captured_.push_back(net::percent_decode(given[i]));
    } else if (wanted[i] != given[i]) {
      return false;
    }
  }
  for (const auto& [name, value] : net::decode_query(request_.query)) {
    insist(std::ranges::count(parameters, name) > 0, "unknown parameter " + name);
  }
  return true;
}

net::Fields Router::body(std::initializer_list<std::string_view> names) const {
  const auto document = JsonDocument::parse(request_.body);
  insist(document && request_.header("Content-Type") == "application/json", "the body is not JSON");
  net::Fields fields;
  for (const Json& member : document->root().children()) {
    fields.emplace_back(member.key(), member.text());
    insist(std::ranges::count(names, member.key()) > 0, "unknown field " + fields.back().first);
  }
  return fields;
}

HttpReply Router::page(const std::vector<std::string>& items, std::size_t usual_size) const {
  const auto count = [&](const char* name, std::size_t otherwise) -> std::size_t {
    return request_.parameter(name).empty() ? otherwise : std::stoul(request_.parameter(name));
  };
  const std::size_t size = count("per_page", usual_size);
  const std::size_t number = count("page", 1);
  insist(size <= 100 && number >= 1, "no such page");
  std::vector<std::string> shown;
  for (std::size_t i = (number - 1) * size; i < std::min(items.size(), number * size); ++i) {
    shown.push_back(items[i]);
  }
  HttpReply reply{.body = json_list(shown)};
  if (number * size < items.size()) {
    reply.headers.emplace_back(
        "Link", fmt::format(R"(<http://{}{}?per_page={}&page={}>; rel="next")",
                            request_.header("Host"), request_.path, size, number + 1));
  }
  return reply;
}

void insist(bool truth, const std::string& otherwise) {
  if (!truth) throw Misuse(otherwise);
}

std::string json_text(std::string_view text) {
  return text.empty() ? "null" : JsonWriter().string(text).take();
}

std::string json_list(const std::vector<std::string>& items) {
  return "[" + join(items, ",") + "]";
}

std::string time_of(const Site::Pull& pull) {
  return json_text(fmt::format("2026-01-01T00:{:02}:00Z", pull.version));
}

HttpReply not_found() { return {404, R"({"message":"Not Found"})"}; }

}  // namespace loam::test
