#include "server/worker/tasks.h"

#include <fmt/core.h>

#include <optional>

#include "render/text.h"
#include "server/store/tables.h"
#include "server/worker/run/failure.h"
#include "server/worker/workshop.h"

namespace loam::server::worker {

template <typename Record>
Record open_run(Attempt& attempt) {
  Record run;
  attempt.tenure.read([&](Transaction& tx) {
    require_lease(tx, attempt.tenure.lease());
    run = require<Record>(tx, attempt.tenure.lease().run);
  });
  for (const auto& [name, value] : run.environment) attempt.secrets.add_variable(name, value);
  run.state_detail.clear();
  return run;
}
template Revision open_run<Revision>(Attempt& attempt);

void noting_failure(Attempt& attempt, Run& run, const char* usual_code,
                    const std::function<void()>& work) {
  const auto note = [&](const char* code, const std::string& detail) {
    const std::string shown = render::printable(attempt.secrets.masked(detail));
    attempt.log.say(shown);
    if (run.error_code.empty()) run.error_code = code != nullptr ? code : usual_code;
    run.state_detail += (run.state_detail.empty() ? "" : " ") + shown;
    run.tf_errors = attempt.log.errors();
  };
  try {
    work();
  } catch (const Abandoned&) {
    throw;
  } catch (const RunFailure& failure) {
    note(failure.code(), failure.what());
  } catch (const std::exception& failure) {
    note(nullptr, fmt::format("The worker could not go on: {}.", failure.what()));
  }
}

std::string run_preview(Attempt& attempt) {
  auto preview = open_run<Preview>(attempt);
  std::optional<Proposal> proposal;
  noting_failure(attempt, preview, preview_error, [&] {
    attempt.announce(Step::downloading_blueprint);
    Workshop workshop(attempt,
                      {.run = preview, .destroy = preview.preview_mode == Preview::Mode::destroy});
    preview.commit = workshop.source().commit;
    proposal = workshop.plan({});
  });
  attempt.tenure.finish([&](Transaction& tx) {
    if (proposal) store_proposal(tx, *proposal, preview);
    finish_preview(tx, attempt.tenure.lease(), preview);
  });
  return proposal ? "SUCCEEDED" : preview.error_code;
}

}  // namespace loam::server::worker
