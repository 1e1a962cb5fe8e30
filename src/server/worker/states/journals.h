#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/worker/run/tenure.h"

// The journals of applies belong to the deployment, so that one which cannot be replayed at once is
// there for the next revision.
namespace loam::server::worker {

[[nodiscard]] std::string journal_stream(std::string_view storage, std::string_view unit);
[[nodiscard]] std::vector<std::string> journals_of(Transaction& tx, const std::string& deployment);

/// Keeps the names with the revision before the journal that held them goes. One intent a line.
void note_in_flight(Transaction& tx, const std::string& revision, std::string_view unit,
                    std::string_view intents);
[[nodiscard]] std::vector<InFlight> in_flight_of(Transaction& tx, const std::string& revision);

/// What applies left, by unit.
struct Aftermath {
  TextMap states;
  TextMap touched;  // The addresses that have a result, one a line.
};

/// Replays the journals that need neither the source nor a backend, and notes what is in flight in
/// all that are not encrypted. False if any is left.
[[nodiscard]] bool replay_kept_journals(Tenure& tenure, Aftermath& aftermath);

}  // namespace loam::server::worker
