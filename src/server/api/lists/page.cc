#include "server/api/lists/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/hash.h"
#include "base/strings.h"
#include "net/jwt.h"
#include "server/api/messages.h"
#include "server/api/replies.h"

namespace loam::server::api {
namespace {

constexpr std::int64_t usual_page_size = 500;
constexpr std::int64_t largest_page_size = 1000;
// These keep a page token short enough for a URL.
constexpr std::size_t most_orders = 4;
constexpr std::size_t longest_sort_key = 400;

std::size_t page_size_of(const Context& context) {
  const std::int64_t size = context.count_parameter("pageSize");
  return static_cast<std::size_t>(size == 0 ? usual_page_size : std::min(size, largest_page_size));
}

std::string digest_of_query(const Context& context) {
  const std::string query = fmt::format("{}\n{}\n{}\n{}", context.route.id, context.name,
                                        context.parameter("filter"), context.parameter("orderBy"));
  return to_hex(digest(Digest::sha256, query)).substr(0, 12);
}

std::string from_base64url(std::string_view text) {
  std::string standard = replace_all(replace_all(text, "-", "+"), "_", "/");
  standard.append((4 - standard.size() % 4) % 4, '=');
  return from_base64(standard).value_or("");
}

}  // namespace

Page::Page(const Context& context)
    : collection_(context.route.gives.shape->fields.front()),
      filter_(*collection_.shape->element, context.parameter("filter")),
      query_digest_(digest_of_query(context)),
      size_(page_size_of(context)) {
  read_order(context.parameter("orderBy"));
  read_token(context.parameter("pageToken"));
}

void Page::read_order(std::string_view text) {
  if (trim(text).empty()) return;
  for (const std::string_view spaced : split(text, ',')) {
    const std::string_view part = trim(spaced);
    const std::string_view path = part.substr(0, part.find(' '));
    const std::string direction = ascii_lower(trim(part.substr(path.size())));
    if (!direction.empty() && direction != "asc" && direction != "desc") {
      refuse_argument(fmt::format("orderBy has {}. Write it as in `state, createTime desc`.",
                                  excerpt(direction)));
    }
    const std::vector<std::string_view> names = split(path, '.');
    FieldPath field(*collection_.shape->element, {names.begin(), names.end()});
    if (field.is_repeated() || field.is_composite()) {
      refuse_argument(
          fmt::format("A list cannot be ordered by {}, which has parts.", field.text()));
    }
    orders_.push_back({std::move(field), direction == "desc"});
  }
  if (orders_.size() > most_orders) {
    refuse_argument(fmt::format("orderBy takes at most {} fields.", most_orders));
  }
  const std::string first = orders_[0].field.text();
  if (orders_.size() == 1 && (first == "createTime" || first == "metadata.createTime")) {
    newest_first_ = orders_[0].descending;
    orders_.clear();
  }
}

std::string Page::token_after(const Item& item) const {
  std::string text = fmt::format("{} {}", query_digest_, item.position);
  for (const std::string& key : item.keys) text += ' ' + net::percent_encode(key);
  return net::to_base64url(text);
}

void Page::read_token(const std::string& token) {
  if (token.empty()) return;
  const std::string text = from_base64url(token);
  const std::vector<std::string_view> parts = split(text, ' ');
  if (parts.size() != 2 + orders_.size() || parts[0] != query_digest_) {
    refuse_argument("pageToken is not from this list with this filter and order.");
  }
  Item& last = last_seen_.emplace(Item());
  std::from_chars(parts[1].data(), parts[1].data() + parts[1].size(), last.position);
  for (std::size_t i = 2; i < parts.size(); ++i) last.keys.push_back(net::percent_decode(parts[i]));
}

Selection Page::selection() const {
  Selection selection{.deployment = filter_.demanded_value("deployment"),
                      .state = filter_.demanded_value("state"),
                      .newest_first = newest_first_};
  if (const std::string done = filter_.demanded_value("done"); !done.empty()) {
    selection.state = done == "true" ? "DONE" : "RUNNING";
  }
  if (last_seen_ && orders_.empty()) selection.after = last_seen_->position;
  return selection;
}

bool Page::precedes(const Item& left, const Item& right) const {
  for (std::size_t i = 0; i < orders_.size(); ++i) {
    if (left.keys[i] != right.keys[i])
      return (left.keys[i] < right.keys[i]) != orders_[i].descending;
  }
  return newest_first_ ? left.position > right.position : left.position < right.position;
}

void Page::keep_first(std::size_t count) {
  std::sort(items_.begin(), items_.end(),
            [&](const Item& left, const Item& right) { return precedes(left, right); });
  items_.resize(std::min(count, items_.size()));
}

bool Page::offer(std::string json, std::int64_t position) {
  Item item{.position = position, .json = std::move(json)};
  if (!filter_.is_empty() || !orders_.empty()) {
    const JsonDocument document = parse_json(item.json);
    if (!filter_.matches(document.root())) return true;
    for (const Order& order : orders_) {
      const std::vector<const Json*> found = order.field.find_in(document.root());
      const std::string_view shown = found.empty() ? "" : found[0]->text();
      item.keys.push_back(order.field.sort_key(shown.substr(0, longest_sort_key)));
    }
  }
  if (last_seen_ && !precedes(*last_seen_, item)) return true;
  items_.push_back(std::move(item));
  // One more than fits shows that there is a next page.
  if (items_.size() > 2 * (size_ + 1)) keep_first(size_ + 1);
  return !orders_.empty() || items_.size() <= size_;
}

http::Response Page::reply() {
  const bool has_more = items_.size() > size_;
  keep_first(size_);
  JsonWriter out;
  out.begin_object().key(collection_.name).begin_array();
  for (const Item& item : items_) out.token(item.json);
  out.end_array();
  if (has_more) out.key("nextPageToken").string(token_after(items_.back()));
  return json_reply(out.end_object().take());
}

Route list_route(ListDeclaration declaration) {
  using enum Shape::Kind;
  return {.id = declaration.id,
          .method = "GET",
          .path = std::move(declaration.path),
          .role = declaration.role,
          .summary = declaration.summary,
          .handle = declaration.handle,
          .parameters = {{"pageSize", integer, "500 unless given, and at most 1000."},
                         {"pageToken", text, "The nextPageToken of the page before."},
                         {"filter", text, "As in `state = ACTIVE AND labels.team:*`."},
                         {"orderBy", text, "As in `createTime desc`. Oldest first unless given."}},
          .gives = {message(declaration.message_name,
                            {{declaration.field, list_of(*declaration.item), "This page."},
                             text_field("nextPageToken", "Absent on the last page.")})}};
}

}  // namespace loam::server::api
