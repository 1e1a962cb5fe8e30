#include "server/store/tables.h"

#include <fmt/core.h>

#include <type_traits>

#include "base/strings.h"
#include "server/model/codec.h"
#include "server/model/names.h"
#include "server/model/refusal.h"

namespace loam::server {
namespace {

template <typename Record>
constexpr std::string_view table_of;
template <>
constexpr std::string_view table_of<Deployment> = "loam_deployments";
template <>
constexpr std::string_view table_of<Revision> = "loam_revisions";
template <>
constexpr std::string_view table_of<Preview> = "loam_previews";
template <>
constexpr std::string_view table_of<Operation> = "loam_operations";
template <>
constexpr std::string_view table_of<Token> = "loam_tokens";
template <>
constexpr std::string_view table_of<AuditEntry> = "loam_audit_entries";

template <typename Record>
std::string deployment_column(const Record& record) {
  if constexpr (std::is_same_v<Record, Preview>) return record.deployment;
  return std::is_same_v<Record, Revision> ? parent_of(record.name) : "";
}

template <typename Record>
std::string state_column(const Record& record) {
  if constexpr (requires { record.state; }) return std::string(name_of(record.state));
  if constexpr (requires { record.done; }) return record.done ? "DONE" : "RUNNING";
  return {};
}

template <typename Record>
Record decode_record(const Transaction& tx, const std::string& name, const std::string& body) {
  return from_json<Record>(tx.unseal(body, name), Form::stored);
}

/// Rows of position, name and body.
std::vector<Row> next_batch(Transaction& tx, std::string_view table, const Selection& selection) {
  std::string conditions;
  Row parameters;
  const auto narrow = [&](std::string_view test, const std::string& value) {
    if (value.empty()) return;
    parameters.push_back(value);
    conditions +=
        fmt::format(" {} {} ${}", conditions.empty() ? "WHERE" : "AND", test, parameters.size());
  };
  narrow("parent =", selection.parent);
  narrow("deployment =", selection.deployment);
  narrow("state =", selection.state);
  narrow(selection.newest_first ? "seq <" : "seq >",
         selection.after == 0 ? "" : std::to_string(selection.after));
  return tx.run(fmt::format("SELECT seq, name, body FROM {}{} ORDER BY seq {} LIMIT 128", table,
                            conditions, selection.newest_first ? "DESC" : "ASC"),
                parameters);
}

}  // namespace

template <typename Record>
std::optional<Record> find(Transaction& tx, const std::string& name) {
  const std::vector<Row> rows =
      tx.run(fmt::format("SELECT body FROM {} WHERE name = $1", table_of<Record>), {name});
  if (rows.empty()) return std::nullopt;
  return decode_record<Record>(tx, name, rows[0][0]);
}

template <typename Record>
Record require(Transaction& tx, const std::string& name) {
  std::optional<Record> record = find<Record>(tx, name);
  if (!record) {
    throw Refusal(
        Refusal::Code::not_found,
        fmt::format("There is no {} {}.", ascii_lower(shape_of<Record>().name), quote(name)));
  }
  return *std::move(record);
}

template <typename Record>
void put(Transaction& tx, const Record& record) {
  tx.run(fmt::format("INSERT INTO {0} VALUES ($1, (SELECT COALESCE(MAX(seq), 0) + 1 FROM {0}), $2,"
                     " $3, $4, $5, $6) ON CONFLICT (name) DO UPDATE SET state = excluded.state,"
                     " written = excluded.written, body = excluded.body",
                     table_of<Record>),
         {record.name, parent_of(record.name), deployment_column(record), state_column(record),
          sql_time(tx.now()), tx.seal(to_json(record, Form::stored), record.name)});
}

template <typename Record>
void erase(Transaction& tx, const std::string& name) {
  tx.run(fmt::format("DELETE FROM {} WHERE name = $1", table_of<Record>), {name});
}

template <typename Record>
void scan(Transaction& tx, const Selection& selection,
          const std::function<bool(Record record, std::int64_t position)>& visit) {
  for (Selection rest = selection;;) {
    const std::vector<Row> rows = next_batch(tx, table_of<Record>, rest);
    if (rows.empty()) return;
    for (const Row& row : rows) {
      rest.after = std::stoll(row[0]);
      if (!visit(decode_record<Record>(tx, row[1], row[2]), rest.after)) return;
    }
  }
}

template <typename Record>
std::vector<Record> list(Transaction& tx, const Selection& selection) {
  std::vector<Record> records;
  scan<Record>(tx, selection, [&](Record record, std::int64_t) {
    records.push_back(std::move(record));
    return true;
  });
  return records;
}

template <typename Record>
std::map<std::string, std::int64_t> count_by_state(Transaction& tx) {
  std::map<std::string, std::int64_t> counts;
  for (const Row& row :
       tx.run(fmt::format("SELECT state, COUNT(*) FROM {} GROUP BY state", table_of<Record>))) {
    counts[row[0]] = std::stoll(row[1]);
  }
  return counts;
}

template <typename Record>
std::vector<std::string> untouched_since(Transaction& tx, Time time) {
  return first_column(tx.run(
      fmt::format("SELECT name FROM {} WHERE written < $1", table_of<Record>), {sql_time(time)}));
}

#define LOAM_TABLE(Record)                                                           \
  template std::optional<Record> find<Record>(Transaction&, const std::string&);     \
  template Record require<Record>(Transaction&, const std::string&);                 \
  template void put<Record>(Transaction&, const Record&);                            \
  template void erase<Record>(Transaction&, const std::string&);                     \
  template void scan<Record>(Transaction&, const Selection&,                         \
                             const std::function<bool(Record, std::int64_t)>&);      \
  template std::vector<Record> list<Record>(Transaction&, const Selection&);         \
  template std::map<std::string, std::int64_t> count_by_state<Record>(Transaction&); \
  template std::vector<std::string> untouched_since<Record>(Transaction&, Time)
LOAM_TABLE(Deployment);
LOAM_TABLE(Revision);
LOAM_TABLE(Preview);
LOAM_TABLE(Operation);
LOAM_TABLE(Token);
LOAM_TABLE(AuditEntry);
#undef LOAM_TABLE

}  // namespace loam::server
