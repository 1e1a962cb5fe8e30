#include "server_forge/forge_mock.h"

#include <gtest/gtest.h>

#include <utility>

namespace loam::test {

ForgeMock::ForgeMock(std::string kind)
    : kind_(std::move(kind)),
      server_([this](const HttpRequest& request) { return handle(request); }) {}

HttpReply ForgeMock::handle(const HttpRequest& request) {
  const std::scoped_lock lock(mutex_);
  const auto answer = [&] {
    return kind_ == "github" ? answer_as_github(site_, request) : answer_as_gitlab(site_, request);
  };
  try {
    return fault_ ? fault_(request, answer) : answer();
  } catch (const std::exception& error) {
    ADD_FAILURE() << request.method << " " << request.path << ": " << error.what();
    return {400, "{}"};
  }
}

void ForgeMock::set_fault(Fault fault) {
  const std::scoped_lock lock(mutex_);
  fault_ = std::move(fault);
}

std::vector<Delivery> ForgeMock::take_deliveries() {
  const std::scoped_lock lock(mutex_);
  std::vector<Delivery> deliveries;
  for (; delivered_ < site_.events.size(); ++delivered_) {
    const Site::Event& event = site_.events[delivered_];
    deliveries.push_back(kind_ == "github" ? github_delivery(site_, event)
                                           : gitlab_delivery(site_, event));
  }
  return deliveries;
}

std::vector<std::string> ForgeMock::comments(std::int64_t pull) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> bodies;
  for (const Site::Note& note : site_.notes) {
    if (note.pull == pull && note.author.id == bot.id) bodies.push_back(note.body);
  }
  return bodies;
}

std::string ForgeMock::comment(std::int64_t pull) {
  const std::vector<std::string> bodies = comments(pull);
  EXPECT_LE(bodies.size(), 1U);
  return bodies.empty() ? "" : bodies.back();
}

Site::Status ForgeMock::status(const std::string& commit, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  Site::Status last;
  for (const Site::Status& each : site_.statuses) {
    if (each.commit == commit && each.name == name) last = each;
  }
  return last;
}

std::string ForgeMock::head(std::int64_t pull) {
  const std::scoped_lock lock(mutex_);
  return site_.pulls.at(pull).head;
}

}  // namespace loam::test
