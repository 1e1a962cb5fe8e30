#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/api/context.h"
#include "server/api/lists/filter.h"
#include "server/store/tables.h"

namespace loam::server::api {

/// Collects one page of a list, by the request's `filter`, `orderBy`, `pageSize` and `pageToken`.
/// It is given records only as the reader sees them, so its answers betray nothing hidden.
/// A page token names the last item, so that records may come and go between pages.
class Page {
 public:
  /// The route must come from `list_route`. Throws `Refusal` for bad parameters.
  explicit Page(const Context& context);

  /// The records that are worth offering, and in which direction.
  [[nodiscard]] Selection selection() const;
  /// `position` grows with the time of creation, from 1. False once no later offer can matter.
  bool offer(std::string json, std::int64_t position);
  [[nodiscard]] http::Response reply();

 private:
  struct Order {
    FieldPath field;
    bool descending = false;
  };
  struct Item {
    std::vector<std::string> keys;  // By `orders_`.
    std::int64_t position = 0;
    std::string json;
  };

  void read_order(std::string_view text);
  void read_token(const std::string& token);
  [[nodiscard]] std::string token_after(const Item& item) const;
  [[nodiscard]] bool precedes(const Item& left, const Item& right) const;
  void keep_first(std::size_t count);

  const Shape::Field& collection_;
  Filter filter_;
  std::string query_digest_;
  std::size_t size_;
  std::vector<Order> orders_;  // Empty if the order is that of positions.
  bool newest_first_ = false;
  std::optional<Item> last_seen_;
  std::vector<Item> items_;
};

struct ListDeclaration {
  std::string_view id;
  std::string path;
  Role role = Role::viewer;
  std::string_view summary;
  http::Response (*handle)(const Context&);
  std::string_view message_name;
  std::string_view field;  // That holds the items.
  const Shape* item;
};
[[nodiscard]] Route list_route(ListDeclaration declaration);

}  // namespace loam::server::api
