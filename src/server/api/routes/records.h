#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "server/api/context.h"
#include "server/api/lists/page.h"
#include "server/api/replies.h"
#include "server/store/tables.h"

// Reading is the same for every table.
namespace loam::server::api {

/// Whether a segment of `parent` is "-", which stands for any.
[[nodiscard]] bool has_wildcard(std::string_view parent);
[[nodiscard]] bool lies_under(std::string_view name, std::string_view parent);

template <typename Record>
[[nodiscard]] http::Response get_record(const Context& context) {
  return record_reply(context.services.store.read(
                          [&](Transaction& tx) { return require<Record>(tx, context.name); }),
                      context.caller().role);
}

template <typename Record>
[[nodiscard]] http::Response list_records(const Context& context) {
  Page page(context);
  Selection selection = page.selection();
  const bool is_exact = !has_wildcard(context.name);
  if (is_exact) selection.parent = context.name;
  context.services.store.read([&](Transaction& tx) {
    if (std::is_same_v<Record, Revision> && is_exact) (void)require<Deployment>(tx, context.name);
    scan<Record>(tx, selection, [&](const Record& record, std::int64_t position) {
      if (!is_exact && !lies_under(record.name, context.name)) return true;
      return page.offer(shown_json(record, context.caller().role), position);
    });
  });
  return page.reply();
}

template <typename Record>
[[nodiscard]] Route get_route(std::string_view id, const std::string& path,
                              std::string_view summary,
                              http::Response (*handle)(const Context&) = get_record<Record>) {
  return {.id = id,
          .method = "GET",
          .path = path,
          .role = Role::viewer,
          .summary = summary,
          .handle = handle,
          .gives = {&shape_of<Record>()}};
}

}  // namespace loam::server::api
