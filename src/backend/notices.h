#pragma once

#include <exception>
#include <set>
#include <string>

#include "base/diagnostic.h"

// What a session tells the user about a journal or a store that failed. `name` is the state's.
namespace loam::backend {

/// What a store threw, as a sentence.
[[nodiscard]] std::string failure_sentence(const std::exception& error);

void report_unreadable_state(const std::exception& error, Diagnostics& diagnostics);

/// Adds nothing if the set is empty.
void warn_of_operations_in_flight(const std::set<std::string>& intents, Diagnostics& diagnostics);
void warn_of_pending_journal(const std::string& name, bool included, Diagnostics& diagnostics);
void warn_of_recovery(const std::string& name, bool torn, Diagnostics& diagnostics);
void warn_of_journal_set_aside(const std::string& path, bool damaged, Diagnostics& diagnostics);
/// `cause` says why the journal cannot be replayed.
void report_unfit_journal(const std::string& name, const std::string& cause, Severity severity,
                          Diagnostics& diagnostics);

}  // namespace loam::backend
