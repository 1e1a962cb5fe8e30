#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/unicode.h"
#include "server/api/messages.h"
#include "server/api/routes/groups.h"
#include "server/api/routes/records.h"
#include "server/model/names.h"
#include "server/store/blobs.h"

namespace loam::server::api {
namespace {

constexpr std::size_t log_bytes_per_reply = std::size_t{1} << 20;
constexpr std::int64_t longest_log_wait = 30;  // Seconds.

/// Throws a "not found" `Refusal` if there is no such preview or revision.
bool is_under_way(Transaction& tx, const std::string& run) {
  if (parent_of(run) == location_of(run)) {
    return require<Preview>(tx, run).state == Preview::State::creating;
  }
  return require<Revision>(tx, run).state == Revision::State::applying;
}

std::optional<std::string> blob_of_run(const Context& context, const std::string& run, Blob kind) {
  return context.services.store.read([&](Transaction& tx) {
    is_under_way(tx, run);
    return find_blob(tx, {run, kind});
  });
}

/// JSON cannot carry half of one, so it is left for the next answer.
void drop_unfinished_character(std::string& text) {
  constexpr std::size_t longest_character = 4;
  const std::size_t whole = valid_utf8_length(text);
  if (text.size() - whole < longest_character) text.resize(whole);
}

http::Response get_logs(const Context& context) {
  const std::int64_t offset = context.count_parameter("offset");
  const std::chrono::seconds wait(
      std::min(context.count_parameter("waitSeconds"), longest_log_wait));
  const auto deadline = std::chrono::steady_clock::now() + wait;
  std::string text;
  bool has_more = false;
  // The worker may be another process, so only the store can tell that there is more.
  do {
    context.services.store.read([&](Transaction& tx) {
      has_more = is_under_way(tx, context.name);
      text = read_stream(tx, context.name, log_stream, offset, log_bytes_per_reply);
    });
    has_more = has_more || text.size() >= log_bytes_per_reply;
    if (has_more) drop_unfinished_character(text);
  } while (has_more && text.empty() && std::chrono::steady_clock::now() < deadline &&
           context.services.closing.sleep_for(std::chrono::milliseconds(100)));
  JsonWriter out;
  out.begin_object().key("text").string(text);
  out.key("nextOffset").integer(offset + static_cast<std::int64_t>(text.size()));
  out.key("done").boolean(!has_more);
  return json_reply(out.end_object().take());
}

http::Response get_plan_view(const Context& context) {
  const std::string format = context.parameter("format");
  const bool is_html = format.empty() || format == "html";
  if (!is_html && format != "markdown") {
    refuse_argument(fmt::format("format is {}. Give html or markdown.", excerpt(format)));
  }
  std::optional<std::string> view =
      blob_of_run(context, context.name, is_html ? Blob::plan_html : Blob::plan_markdown);
  if (!view) throw Refusal(Refusal::Code::not_found, "This run has not made a plan.");
  context.services.store.write(
      [&](Transaction& tx) { audit(tx, context.caller().name, "plans.view", context.name); });
  if (!is_html) return {.content_type = "text/markdown; charset=utf-8", .body = std::move(*view)};
  // The page has a policy of its own. The sandbox keeps it from the session even so.
  return {.content_type = html_type,
          .body = std::move(*view),
          .headers = {{"Content-Security-Policy",
                       "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
                       "frame-ancestors 'self'; sandbox allow-scripts"},
                      {"Cross-Origin-Opener-Policy", "unsafe-none"}}};
}

http::Response get_difference(const Context& context) {
  return texts_reply({{"text", blob_of_run(context, context.name, Blob::difference).value_or("")}});
}

template <typename Item, Blob kind>
std::vector<Item> items_of_run(const Context& context, const std::string& run) {
  return from_json<std::vector<Item>>(blob_of_run(context, run, kind).value_or("[]"), Form::stored);
}

template <typename Item, Blob kind>
http::Response list_run_items(const Context& context) {
  Page page(context);
  std::int64_t position = 0;
  for (const Item& item : items_of_run<Item, kind>(context, context.name)) {
    if (!page.offer(to_json(item, Form::shown), ++position)) break;
  }
  return page.reply();
}

template <typename Item, Blob kind>
http::Response get_run_item(const Context& context) {
  for (const Item& item : items_of_run<Item, kind>(context, parent_of(context.name))) {
    if (item.name == context.name) return record_reply(item);
  }
  throw Refusal(Refusal::Code::not_found, fmt::format("There is no {}.", context.name));
}

/// Previews and revisions have the same routes under other ids.
struct RunRouteIds {
  std::string_view logs, plan, list_changes, get_change, list_drifts, get_drift;
};

void add_run_routes(Routes& routes, const std::string& run, const RunRouteIds& ids) {
  using enum Shape::Kind;
  routes.push_back(
      {.id = ids.logs,
       .method = "GET",
       .path = run + "/logs",
       .role = Role::viewer,
       .summary = "Read the log, or follow it",
       .handle = get_logs,
       .parameters = {{"offset", integer, "The nextOffset of the answer before."},
                      {"waitSeconds", integer, "Wait this long for more, at most 30."}},
       .gives = {
           message("Logs", {text_field("text", "What follows the offset."),
                            {"nextOffset", scalar(integer), "Where to go on."},
                            {"done", scalar(boolean),
                             "All is read, and the run has ended or waits for approval."}})}});
  routes.push_back({.id = ids.plan,
                    .method = "GET",
                    .path = run + "/plan",
                    .role = Role::viewer,
                    .summary = "View the plan, without its secrets",
                    .handle = get_plan_view,
                    .parameters = {{"format", text, "html, or markdown."}},
                    .gives = {.media_types = {"text/html", "text/markdown"}}});
  routes.push_back(
      list_route({ids.list_changes, run + "/resourceChanges", Role::viewer, "List planned changes",
                  list_run_items<ResourceChange, Blob::resource_changes>,
                  "ListResourceChangesResponse", "resourceChanges", &shape_of<ResourceChange>()}));
  routes.push_back(get_route<ResourceChange>(ids.get_change, run + "/resourceChanges/{change}",
                                             "Get a planned change",
                                             get_run_item<ResourceChange, Blob::resource_changes>));
  routes.push_back(
      list_route({ids.list_drifts, run + "/resourceDrifts", Role::viewer, "List drifted objects",
                  list_run_items<ResourceDrift, Blob::resource_drifts>,
                  "ListResourceDriftsResponse", "resourceDrifts", &shape_of<ResourceDrift>()}));
  routes.push_back(get_route<ResourceDrift>(ids.get_drift, run + "/resourceDrifts/{drift}",
                                            "Get a drifted object",
                                            get_run_item<ResourceDrift, Blob::resource_drifts>));
}

}  // namespace

Routes run_routes() {
  Routes routes{
      list_route({"resources.list", revision_path("/resources"), Role::viewer,
                  "List a revision's resources", list_run_items<Resource, Blob::resources>,
                  "ListResourcesResponse", "resources", &shape_of<Resource>()}),
      get_route<Resource>("resources.get", revision_path("/resources/{resource}"), "Get a resource",
                          get_run_item<Resource, Blob::resources>),
      {.id = "revisions.difference",
       .method = "GET",
       .path = revision_path("/difference"),
       .role = Role::viewer,
       .summary = "See how a revision's plan differs from the reviewed one",
       .handle = get_difference,
       .gives = {message("Difference", {text_field("text", "Empty if there is none.")})}}};
  add_run_routes(routes, revision_path(),
                 {"revisions.logs", "revisions.plan", "revisions.listChanges",
                  "revisions.getChange", "revisions.listDrifts", "revisions.getDrift"});
  add_run_routes(routes, preview_path(),
                 {"previews.logs", "previews.plan", "previews.listChanges", "previews.getChange",
                  "previews.listDrifts", "previews.getDrift"});
  return routes;
}

}  // namespace loam::server::api
