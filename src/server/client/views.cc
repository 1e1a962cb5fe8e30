#include "server/client/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/strings.h"
#include "base/unicode.h"
#include "render/text.h"
#include "server/model/names.h"

namespace loam::server::client {
namespace {

using Row = std::vector<std::string>;

std::string text_of(const Json& node) { return std::string(node.text()); }

std::string count_of(const Json& node) { return node.is_null() ? "0" : text_of(node); }

std::string json_of(const Json& node) { return JsonWriter().copy(node).take(); }

std::string short_commit(const Json& record) { return text_of(record["commit"]).substr(0, 10); }

/// "2026-01-31T09:30:00Z"
std::string time_of(const Json& node) {
  constexpr std::size_t to_the_second = 19;
  return node.text().empty() ? "" : text_of(node).substr(0, to_the_second) + "Z";
}

std::string source_of(const Json& record) {
  const Json& git = record["terraformBlueprint"]["gitSource"];
  const Json& upload = record["terraformBlueprint"]["uploadSource"];
  if (git.is_null() && upload.is_null()) return {};
  std::string text = git.is_null() ? "an uploaded folder" : text_of(git["repo"]);
  const std::string_view directory = (git.is_null() ? upload : git)["directory"].text();
  if (!directory.empty()) text += fmt::format(", in {}", directory);
  if (!git["ref"].text().empty()) text += fmt::format(", at {}", git["ref"].text());
  return text;
}

std::string drift_of(const Json& deployment) {
  const Json& drift = deployment["drift"];
  if (drift["state"].text() != "DRIFTED") return text_of(drift["state"]);
  return fmt::format("DRIFTED ({})", count_of(drift["resourceCount"]));
}

std::string address_of(const Json& resource) {
  const Json& info = resource["terraformInfo"];
  const std::string_view unit = info["unit"].text();
  return fmt::format("{}{}{}", unit, unit.empty() ? "" : ": ", info["address"].text());
}

template <typename Describe>
std::string listed(const Json& parent, const Describe& describe) {
  Row parts;
  for (const Json& child : parent.children()) parts.push_back(describe(child));
  return join(parts, ", ");
}

std::string names_in(const Json& object) {
  return listed(object, [](const Json& member) { return std::string(member.key()); });
}

std::string pairs_in(const Json& object) {
  return listed(
      object, [](const Json& member) { return fmt::format("{}={}", member.key(), member.text()); });
}

std::string external_value_text(const Json& value) {
  const Json& source = value["deploymentSource"];
  return fmt::format("{}={}.{}", value.key(), id_of(source["deployment"].text()),
                     source["outputName"].text());
}

std::string list_table(const Json& items, Row heading, Row (*cells)(const Json&)) {
  if (items.children().empty()) return {};
  std::vector<Row> rows{std::move(heading)};
  for (const Json& item : items.children()) {
    rows.push_back(cells(item));
    std::ranges::replace(rows.back(), std::string(), std::string("-"));
  }
  return table(rows);
}

/// Leaves out what has no value.
std::string facts_table(std::vector<Row> facts) {
  std::erase_if(facts, [](const Row& fact) { return fact.back().empty(); });
  return table(facts);
}

template <typename Describe>
std::string section(std::string_view title, const Json& parent, const Describe& describe) {
  if (parent.children().empty()) return {};
  std::string text = fmt::format("\n{}:\n", title);
  for (const Json& child : parent.children()) {
    const std::string lines = render::printable(trim(describe(child)));
    text += fmt::format("  {}\n", replace_all(lines, "\n", "\n    "));
  }
  return text;
}

std::string output_text(const Json& output) {
  return fmt::format("{} = {}", output.key(),
                     output["sensitive"].is_true() ? "<sensitive>" : json_of(output["value"]));
}

std::string error_text(const Json& error) {
  const std::string_view address = error["resourceAddress"].text();
  return fmt::format("{}{}{}", address, address.empty() ? "" : ": ",
                     error["errorDescription"].text());
}

std::string in_flight_text(const Json& object) {
  return fmt::format("{} ({})", object["address"].text(), object["action"].text());
}

/// `side` is "before" or "after".
std::string side_text(const Json& property, const std::string& side) {
  if (property[side + "Unknown"].is_true()) return "(known after apply)";
  if (property[side + "SensitivePaths"].children().empty()) return json_of(property[side]);
  return property[side].is_null() ? "(sensitive value)"
                                  : json_of(property[side]) + " (sensitive parts as null)";
}

}  // namespace

std::string table(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], count_graphemes(render::printable_line(row[i])));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = render::printable_line(row[i]);
      text += cell;
      if (i + 1 < row.size()) text.append(widths[i] - count_graphemes(cell) + 2, ' ');
    }
    text += '\n';
  }
  return text;
}

std::string deployments_text(const Json& deployments) {
  return list_table(deployments, {"NAME", "STATE", "LOCK", "DRIFT", "REVISION", "UPDATED"},
                    [](const Json& item) {
                      return Row{id_of(item["name"].text()),           text_of(item["state"]),
                                 text_of(item["lockState"]),           drift_of(item),
                                 id_of(item["latestRevision"].text()), time_of(item["updateTime"])};
                    });
}

std::string revisions_text(const Json& revisions) {
  return list_table(revisions, {"NAME", "ACTION", "STATE", "CHANGES", "COMMIT", "CREATED"},
                    [](const Json& item) {
                      return Row{id_of(item["name"].text()), text_of(item["action"]),
                                 text_of(item["state"]),     counts_text(item),
                                 short_commit(item),         time_of(item["createTime"])};
                    });
}

std::string previews_text(const Json& previews) {
  return list_table(previews, {"NAME", "DEPLOYMENT", "STATE", "CHANGES", "COMMIT", "CREATED"},
                    [](const Json& item) {
                      return Row{id_of(item["name"].text()), id_of(item["deployment"].text()),
                                 text_of(item["state"]),     counts_text(item),
                                 short_commit(item),         time_of(item["createTime"])};
                    });
}

std::string resources_text(const Json& resources) {
  return list_table(resources, {"ADDRESS", "INTENT", "STATE", "ID"}, [](const Json& item) {
    return Row{address_of(item), text_of(item["intent"]), text_of(item["state"]),
               text_of(item["terraformInfo"]["id"])};
  });
}

std::string changes_text(const Json& changes) {
  std::string text;
  for (const Json& change : changes.children()) {
    const bool is_drift = change["intent"].is_null();
    text += table({{is_drift ? "DRIFTED" : text_of(change["intent"]), address_of(change)}});
    std::vector<Row> rows;
    for (const Json& property :
         change[is_drift ? "propertyDrifts" : "propertyChanges"].children()) {
      rows.push_back(
          {"", text_of(property["path"]),
           fmt::format("{} -> {}", side_text(property, "before"), side_text(property, "after"))});
    }
    text += table(rows);
  }
  return text;
}

std::string record_text(const Json& record) {
  const Json& blueprint = record["terraformBlueprint"];
  const Json& trigger = record["trigger"];
  return facts_table({
             {"Name:", text_of(record["name"])},
             {"State:", text_of(record["state"])},
             {"Detail:", text_of(record["stateDetail"])},
             {"Error code:", text_of(record["errorCode"])},
             {"Action:", text_of(record["action"])},
             {"Mode:", text_of(record["previewMode"])},
             {"Deployment:", id_of(record["deployment"].text())},
             {"Changes:", counts_text(record)},
             {"Lock:", text_of(record["lockState"])},
             {"Latest revision:", id_of(record["latestRevision"].text())},
             {"Applied revision:", id_of(record["appliedRevision"].text())},
             {"Drift:", drift_of(record)},
             {"Drift checked:", time_of(record["drift"]["checkTime"])},
             {"Drift check every:", text_of(record["driftCheckInterval"])},
             {"Source:", source_of(record)},
             {"Commit:", text_of(record["commit"])},
             {"Trigger:", text_of(trigger[trigger["url"].is_null() ? "repository" : "url"])},
             {"Watched paths:", listed(record["watchPaths"], text_of)},
             {"Webhooks:", record["ignoreWebhooks"].is_true() ? "ignored" : ""},
             {"Inputs:", names_in(blueprint["inputValues"])},
             {"External values:", listed(blueprint["externalValues"], external_value_text)},
             {"Environment:", names_in(record["environment"])},
             {"Labels:", pairs_in(record["labels"])},
             {"Annotations:", pairs_in(record["annotations"])},
             {"Version constraint:", text_of(record["tfVersionConstraint"])},
             {"Worker pool:", text_of(record["workerPool"])},
             {"Reviewed as:", id_of(record["reviewed"].text())},
             {"Plan digest:", text_of(record["planDigest"])},
             {"Created by:", text_of(record["createdBy"])},
             {"Approved by:", text_of(record["approvedBy"])},
             {"Created:", time_of(record["createTime"])},
             {"Updated:", time_of(record["updateTime"])},
         }) +
         section("Errors", record["tfErrors"], error_text) +
         section("Begun, with no known outcome", record["inFlight"], in_flight_text) +
         section("Outputs", record["applyResults"]["outputs"], output_text);
}

std::string lock_text(const Json& lock) {
  return facts_table({{"Lock ID:", text_of(lock["lockId"])},
                      {"Held by:", text_of(lock["who"])},
                      {"Operation:", text_of(lock["operation"])},
                      {"Info:", text_of(lock["info"])},
                      {"Since:", time_of(lock["createTime"])}});
}

bool has_changes(const Json& run) {
  return std::ranges::any_of(run["counts"].children(), [](const Json& count) {
    return count.key() != "drift" && count.text() != "0";
  });
}

std::string counts_text(const Json& run) {
  const Json& counts = run["counts"];
  if (counts.is_null()) return {};
  if (!has_changes(run)) return "no changes";
  const std::string text =
      fmt::format("{} to add, {} to change, {} to destroy", count_of(counts["add"]),
                  count_of(counts["change"]), count_of(counts["destroy"]));
  const std::string other = count_of(counts["other"]);
  return render::printable_line(other == "0" ? text : fmt::format("{}, {} other", text, other));
}

}  // namespace loam::server::client
