#include "cli/remote/remote.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "base/file.h"
#include "base/strings.h"
#include "cli/remote/connection.h"
#include "render/text.h"
#include "server/client/views.h"
#include "server/model/names.h"
#include "server/model/refusal.h"

namespace loam::cli::remote {
namespace {

constexpr int status_interrupted = 130;

struct RefusedFlag {
  Flag flag;
  std::string_view instead;
};

/// Those of `gcloud infra-manager` that mean nothing here.
constexpr RefusedFlag refused_flags[] = {
    {text_flag("service-account", "ACCOUNT", {}),
     "A run has only its deployment's environment. Give credentials with -env or -env-file."},
    {text_flag("gcs-source", "URL", {}), "Use -git-source-repo or -local-source."},
    {text_flag("artifacts-gcs-bucket", "URL", {}),
     "Leave it out: the server keeps plans, logs and states in its database."},
    {switch_flag("import-existing-resources", {}),
     "Write an import block for each resource, so that a preview shows what is taken over."},
    {text_flag("quota-validation", "MODE", {}), "Leave it out, and check quotas with your cloud."},
    {text_flag("provider-source", "SOURCE", {}),
     "Leave it out: providers come from where the configuration and the server's mirrors say."},
    {text_flag("impersonate-service-account", "ACCOUNT", {}),
     "Set LOAM_TOKEN to a token that has the role you want."},
};

void check_flags(const Arguments& arguments, Diagnostics& diagnostics) {
  for (const auto& [flag, instead] : refused_flags) {
    if (!arguments.has(flag.name)) continue;
    diagnostics.error("unsupported-gcloud-flag"_code, fmt::format("-{} does not apply", flag.name))
        .because("It is for Infrastructure Manager on Google Cloud.")
        .fix(std::string(instead));
  }
  if (arguments.text("format", "json") != "json") {
    report_misuse(diagnostics, "The only value of -format is json.",
                  "Give -json, and pick fields with a tool such as jq.");
  }
}

bool is_plain_segment(std::string_view segment) {
  constexpr std::string_view allowed =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_-";
  return !segment.empty() && segment.find_first_not_of(allowed) == std::string_view::npos;
}

/// Whether `name` is "projects/P/locations/L" and then each of `collections` with an id.
bool is_name_in(std::string_view name, std::vector<std::string_view> collections) {
  collections.insert(collections.begin(), {"projects", "locations"});
  const std::vector<std::string_view> parts = split(name, '/');
  if (parts.size() != 2 * collections.size()) return false;
  for (std::size_t i = 0; i < collections.size(); ++i) {
    if (parts[2 * i] != collections[i] || !is_plain_segment(parts[2 * i + 1])) return false;
  }
  return true;
}

std::string location_from(Invocation& invocation) {
  const auto setting = [&](const char* flag, const char* variable, const char* otherwise) {
    const std::string set = invocation.environment.get(variable);
    return invocation.arguments.text(flag, set.empty() ? otherwise : set);
  };
  std::string location =
      fmt::format("projects/{}/locations/{}", setting("project", "LOAM_PROJECT", "default"),
                  setting("location", "LOAM_LOCATION", "local"));
  if (!is_name_in(location, {})) {
    report_misuse(invocation.diagnostics, fmt::format("{} is no location.", quote(location)),
                  "Give -project and -location in letters, digits and hyphens.");
  }
  return location;
}

/// From a full name, "DEPLOYMENT/r-3", "r-3" with `-deployment`, or a deployment for its latest.
std::string revision_name(const Remote& remote, std::string given) {
  if (is_name_in(given, {"deployments", "revisions"})) return given;
  std::string deployment = remote.arguments.text("deployment");
  if (deployment.empty()) {
    const std::vector<std::string_view> parts = split(given, '/');
    deployment = parts.size() == 2 ? parts[0] : given;
    given = parts.size() == 2 ? std::string(parts[1]) : "";
  }
  const bool lacks_deployment = given.empty() && deployment.starts_with("r-") &&
                                deployment.find_first_not_of("0123456789", 2) == std::string::npos;
  if (deployment.empty() || lacks_deployment || (!given.empty() && !is_plain_segment(given))) {
    report_misuse(remote.invocation.diagnostics,
                  "This command needs a revision and its deployment.",
                  "Name it as DEPLOYMENT/r-3, or only DEPLOYMENT for its latest.");
    return {};
  }
  deployment = remote.name_of("deployments", deployment);
  if (deployment.empty()) return {};
  if (!given.empty()) return fmt::format("{}/revisions/{}", deployment, given);
  return std::string(remote.client.get(deployment).root()["latestRevision"].text());
}

std::string subject_name(const Remote& remote, Subject subject) {
  const std::vector<std::string>& operands = remote.arguments.operands();
  const std::string given = operands.empty() ? "" : operands.front();
  if (subject == Subject::revision) return revision_name(remote, given);
  if (operands.empty()) return {};
  return remote.name_of(subject == Subject::preview ? "previews" : "deployments", given);
}

void report(const server::Refusal& refusal, Diagnostics& diagnostics) {
  Diagnostic& error = diagnostics.error("server-refused"_code, "The server refused the request")
                          .because(render::printable(refusal.what()));
  if (refusal.code() == server::Refusal::Code::unauthenticated) {
    error.fix("Set LOAM_TOKEN or -token-file to a token of this server.");
  }
}

void report(const net::HttpError& error, Invocation& invocation) {
  if (error.kind() == net::HttpError::Kind::cancelled) {
    invocation.failure_status = status_interrupted;
    if (invocation.failed()) return;
  }
  invocation.diagnostics.error("server-unreachable"_code, "No answer from the server")
      .because(render::printable(fmt::format("{}.", error.what())))
      .fix(error.kind() == net::HttpError::Kind::untrusted
               ? "Give the certificate of its authority with -ca-file or LOAM_CA_FILE."
               : "Check that it runs, and that -server or LOAM_SERVER names it.");
}

/// gcloud's "~createTime,name" is the API's "createTime desc,name".
std::string order_from(std::string_view sort_by) {
  std::vector<std::string> keys;
  for (const std::string_view key : split(sort_by, ',')) {
    keys.push_back(key.starts_with('~') ? fmt::format("{} desc", key.substr(1)) : std::string(key));
  }
  return join(keys, ",");
}

/// Rows show only ids, so records from several places get a table for each.
std::string text_by_parent(const Json& items, std::string (*as_text)(const Json&)) {
  std::map<std::string, std::vector<const Json*>> groups;
  for (const Json& item : items.children())
    groups[server::parent_of(item["name"].text())].push_back(&item);
  std::vector<std::string> tables;
  for (const auto& [parent, members] : groups) {
    JsonWriter group;
    group.begin_array();
    for (const Json* member : members) group.copy(*member);
    const std::string array = group.end_array().take();
    tables.push_back(fmt::format("{}:\n{}", render::printable_line(parent),
                                 as_text(JsonDocument::parse(array)->root())));
  }
  return join(tables, "\n");
}

}  // namespace

std::string Remote::name_of(std::string_view collection, std::string_view given) const {
  if (is_plain_segment(given)) return fmt::format("{}/{}/{}", location, collection, given);
  if (is_name_in(given, {collection})) return std::string(given);
  report_misuse(
      invocation.diagnostics, fmt::format("{} names none of the {}.", quote(given), collection),
      fmt::format("Give an id of letters, digits and hyphens, or {}/{}/ID.", location, collection));
  return {};
}

std::string Remote::command_for(std::string_view verb, std::string_view record) const {
  const std::vector<std::string_view> parts = split(record, '/');
  const std::string_view group = parts.size() < 2 ? "" : parts[parts.size() - 2];
  std::string operand(record);
  if (record.starts_with("projects/default/locations/local/") &&
      !invocation.environment.has("LOAM_PROJECT") && !invocation.environment.has("LOAM_LOCATION")) {
    operand = group == "revisions" ? fmt::format("{}/{}", parts[parts.size() - 3], parts.back())
                                   : std::string(parts.back());
  }
  for (const Flag& flag : connection_flags()) {
    if (!arguments.has(flag.name)) continue;
    operand += fmt::format(" -{}={}", flag.name, arguments.text(flag.name));
  }
  return render::printable_line(fmt::format("loam {} {} {}", group, verb, operand));
}

bool Remote::wants_json() const { return arguments.on("json") || arguments.has("format"); }

void Remote::print(const Json& json, std::string_view text) const {
  if (!wants_json()) return invocation.terminal.out(text);
  invocation.terminal.out(JsonWriter(JsonWriter::Style::indented).copy(json).take() + "\n");
}

void Remote::notice(std::string_view line) const {
  invocation.terminal.err(render::printable(line) + "\n");
}

bool Remote::confirmed(const std::string& question) const {
  if (arguments.on("quiet") || arguments.on("auto-approve") || wants_json() ||
      !invocation.terminal.input_is_terminal() ||
      invocation.confirm(render::printable(question), "Only 'yes' goes on.")) {
    return true;
  }
  notice("Nothing was changed.");
  return false;
}

int Remote::list(const std::string& collection, std::string (*as_text)(const Json&),
                 server::client::Paging defaults) const {
  const auto size = [&](const char* flag) {
    return static_cast<std::size_t>(std::max<std::int64_t>(arguments.count(flag, 0), 0));
  };
  server::client::Paging paging = std::move(defaults);
  if (const std::string filter = arguments.text("filter"); !filter.empty()) {
    paging.filter =
        paging.filter.empty() ? filter : fmt::format("{} AND {}", paging.filter, filter);
  }
  if (arguments.has("sort-by")) paging.order_by = order_from(arguments.text("sort-by"));
  paging.page_size = size("page-size");
  paging.limit = size("limit");
  const std::string path = fmt::format("{}/{}", name.empty() ? location : name, collection);
  const JsonDocument items = client.list(path, collection, paging);
  const bool has_wildcard = path.find("/-/") != std::string::npos;
  print(items.root(), has_wildcard ? text_by_parent(items.root(), as_text) : as_text(items.root()));
  if (items.root().children().empty() && !wants_json()) notice("There are none.");
  return 0;
}

void Remote::save_link(const Json& link, std::string_view extension) const {
  std::string file = arguments.text("file");
  if (!file.ends_with(extension)) file += extension;
  replace_file(invocation.path(file), client.read_link(link.text()), 0600);
  notice(fmt::format("Wrote {}. It may hold secrets.", file));
}

int run_on_server(Invocation& invocation, Subject subject, Body body) {
  check_flags(invocation.arguments, invocation.diagnostics);
  const std::string location = location_from(invocation);
  if (invocation.failed()) return 1;
  const auto client = connect(invocation);
  if (!client) return 1;
  try {
    Remote remote{invocation, invocation.arguments, *client, location, {}};
    if (subject != Subject::none) remote.name = subject_name(remote, subject);
    if (invocation.failed()) return 1;
    if (!remote.name.empty()) remote.location = server::location_of(remote.name);
    return body(remote);
  } catch (const server::Refusal& refusal) {
    report(refusal, invocation.diagnostics);
  } catch (const net::HttpError& error) {
    report(error, invocation);
  }
  return 1;
}

Flags flags(std::initializer_list<Flags> groups) {
  Flags all =
      combine({combine(groups),
               {switch_flag("json", "Print the API's JSON. Logs then go to standard error."),
                text_flag("project", "NAME", "The default is LOAM_PROJECT, or else \"default\"."),
                text_flag("location", "NAME", "The default is LOAM_LOCATION, or else \"local\"."),
                switch_flag("quiet", "Ask no question. Without a terminal, none is asked anyway."),
                switch_flag("auto-approve", {}), text_flag("format", "json", {})},
               connection_flags()});
  for (const RefusedFlag& refused : refused_flags) all.push_back(refused.flag);
  return anywhere(std::move(all));
}

Flags listing_flags() {
  return {text_flag("filter", "EXPRESSION", "Only what matches, such as state=FAILED."),
          text_flag("sort-by", "FIELD", "Order by this field; by ~FIELD for descending order."),
          count_flag("limit", "At most this many. The default is all."),
          count_flag("page-size", "Fetch this many with each request.")};
}

int describe(const Remote& remote) {
  const JsonDocument record = remote.client.get(remote.name);
  remote.print(record.root(), server::client::record_text(record.root()));
  return 0;
}

void report_misuse(Diagnostics& diagnostics, std::string cause, std::string fix) {
  diagnostics.error("invalid-server-request"_code, "Invalid arguments")
      .because(std::move(cause))
      .fix(std::move(fix));
}

}  // namespace loam::cli::remote
