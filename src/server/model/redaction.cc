#include "server/model/redaction.h"

namespace loam::server {
namespace {

void redact_settings(Settings& settings, Role reader) {
  for (auto& [name, value] : settings.environment) value = hidden_value;
  if (reader >= Role::applier) return;
  for (auto& [name, value] : settings.terraform_blueprint.input_values) value = {};
}

}  // namespace

Deployment redacted(Deployment deployment, Role reader) {
  redact_settings(deployment, reader);
  return deployment;
}

Preview redacted(Preview preview, Role reader) {
  redact_settings(preview, reader);
  return preview;
}

Revision redacted(Revision revision, Role reader) {
  redact_settings(revision, reader);
  if (reader < Role::applier && revision.apply_results) {
    for (auto& [name, output] : revision.apply_results->outputs) {
      if (output.sensitive) output.value = {};
    }
  }
  return revision;
}

}  // namespace loam::server
