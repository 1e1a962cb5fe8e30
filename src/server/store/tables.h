#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/model/records.h"
#include "server/store/store.h"

// The tables of `Deployment`, `Revision`, `Preview`, `Operation`, `Token` and `AuditEntry`.
namespace loam::server {

template <typename Record>
[[nodiscard]] std::optional<Record> find(Transaction& tx, const std::string& name);
/// Throws a "not found" `Refusal`.
template <typename Record>
[[nodiscard]] Record require(Transaction& tx, const std::string& name);
/// Adds or replaces.
template <typename Record>
void put(Transaction& tx, const Record& record);
template <typename Record>
void erase(Transaction& tx, const std::string& name);

/// Which records to read. What is empty does not narrow.
struct Selection {
  std::string parent;
  std::string deployment;  // Of a preview or revision.
  std::string state;       // As `name_of` gives it; for an operation, "DONE" or "RUNNING".
  bool newest_first = false;
  std::int64_t after = 0;  // A position, which is itself left out.
};

/// In the order of creation, until `visit` gives false. Reads in batches, so stopping is cheap.
template <typename Record>
void scan(Transaction& tx, const Selection& selection,
          const std::function<bool(Record record, std::int64_t position)>& visit);
template <typename Record>
[[nodiscard]] std::vector<Record> list(Transaction& tx, const Selection& selection);
template <typename Record>
[[nodiscard]] std::map<std::string, std::int64_t> count_by_state(Transaction& tx);
/// The names of the records that were last written before `time`.
template <typename Record>
[[nodiscard]] std::vector<std::string> untouched_since(Transaction& tx, Time time);

}  // namespace loam::server
