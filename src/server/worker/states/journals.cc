#include "server/worker/states/journals.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "backend/journal_format.h"
#include "backend/supervised.h"
#include "base/strings.h"
#include "render/text.h"
#include "server/store/blobs.h"
#include "state/format.h"

namespace loam::server::worker {
namespace {

constexpr std::string_view journal_prefix = "journal/";
constexpr const char* in_flight_stream = "in-flight";
constexpr std::size_t most_in_flight_bytes = 1 << 20;

std::string unit_of_journal(const std::string& stream) {
  return stream.substr(stream.find('/', journal_prefix.size()) + 1);
}

/// False if it has to stay.
bool replay_journal(Tenure& tenure, const std::string& stream, Aftermath& aftermath) {
  const Lease& lease = tenure.lease();
  const std::string unit = unit_of_journal(stream);
  std::string journal;
  std::string stored;
  tenure.read([&](Transaction& tx) {
    journal = read_stream(tx, lease.deployment, stream);
    stored = find_blob(tx, {lease.deployment, Blob::state, unit}).value_or("");
  });
  Expected<backend::Replay> replay = backend::read_journal(journal);
  if (!replay) return false;

  std::string intents;
  for (const std::string& intent : replay->ledger.in_flight) intents += intent + '\n';
  for (const address::Instance& address : replay->ledger.touched)
    aftermath.touched[unit] += address.text() + '\n';
  std::string replayed;
  if (replay->state && stream == journal_stream(backend::kept_state_name, unit) &&
      replay->ledger.known_hashes.contains(backend::content_hash(stored))) {
    replay->state->serial = std::max(replay->state->serial, replay->last_serial) + 1;
    aftermath.states[unit] = replayed = state::write_state(*replay->state);
  }
  const bool is_settled = !replayed.empty() || !replay->state;
  tenure.write([&](Transaction& tx) {
    note_in_flight(tx, lease.run, unit, intents);
    if (!replayed.empty()) store_leased_state(tx, lease, unit, replayed);
    if (is_settled) erase_stream(tx, lease.deployment, stream);
  });
  return is_settled;
}

}  // namespace

std::string journal_stream(std::string_view storage, std::string_view unit) {
  return fmt::format("{}{}/{}", journal_prefix, backend::content_hash(storage).substr(0, 16), unit);
}

std::vector<std::string> journals_of(Transaction& tx, const std::string& deployment) {
  std::vector<std::string> streams = streams_of(tx, deployment);
  std::erase_if(streams, [](const std::string& name) { return !name.starts_with(journal_prefix); });
  return streams;
}

void note_in_flight(Transaction& tx, const std::string& revision, std::string_view unit,
                    std::string_view intents) {
  std::string lines;
  for (const std::string_view intent : split(intents, '\n')) {
    if (!intent.empty() && lines.size() < most_in_flight_bytes)
      lines += fmt::format("{}\t{}\n", unit, render::printable_line(intent));
  }
  if (!lines.empty()) append_to_stream(tx, revision, in_flight_stream, lines);
}

std::vector<InFlight> in_flight_of(Transaction& tx, const std::string& revision) {
  const std::string text = read_stream(tx, revision, in_flight_stream, 0, most_in_flight_bytes);
  const std::vector<std::string_view> lines = split(text, '\n');
  std::vector<InFlight> operations;
  for (const std::string_view line : std::set(lines.begin(), lines.end())) {
    const std::size_t tab = line.find('\t');
    const std::size_t space = line.find(' ', tab);
    if (space == std::string_view::npos) continue;
    operations.push_back({.address = std::string(line.substr(space + 1)),
                          .action = std::string(line.substr(tab + 1, space - tab - 1)),
                          .unit = std::string(line.substr(0, tab))});
  }
  return operations;
}

bool replay_kept_journals(Tenure& tenure, Aftermath& aftermath) {
  std::vector<std::string> streams;
  tenure.read([&](Transaction& tx) { streams = journals_of(tx, tenure.lease().deployment); });
  bool all_settled = true;
  for (const std::string& stream : streams)
    all_settled = replay_journal(tenure, stream, aftermath) && all_settled;
  return all_settled;
}

}  // namespace loam::server::worker
