#include "testing/mocks/stand_in.h"

#include <fmt/core.h>

#include "testing/mocks/made_up.h"

namespace loam::testing {
namespace {

using provider::ObjectReply;
using provider::Problems;

Problems cannot_pretend(std::string_view what) {
  Diagnostics diagnostics;
  return {{diagnostics.error("mock-unsupported"_code, "Unsupported operation on a mock")
               .because(fmt::format("A mocked or overridden resource cannot be {}.", what))
               .fix("Test this with the real provider.")}};
}

class StandIn final : public provider::Provider {
 public:
  StandIn(provider::Provider& real, schema::BlockPtr block, Value given)
      : real_(real), block_(std::move(block)), given_(std::move(given)) {}

  Problems validate_settings(const Value& /*config*/) override { return {}; }
  Problems validate(address::Mode mode, std::string_view type, const Value& config) override {
    return real_.validate(mode, type, config);
  }
  Problems configure(const Value& /*config*/) override { return {}; }

  ObjectReply upgrade(std::string_view /*type*/, const state::Object& stored) override {
    const ValueResult value = state::decode_object(stored, block_->type);
    if (value) return {value->deep_unmarked()};
    return {.problems = cannot_pretend("upgraded from another schema")};
  }
  ObjectReply move(std::string_view /*type*/, const address::Provider& /*source_provider*/,
                   std::string_view /*source_type*/, const state::Object& /*stored*/) override {
    return {.problems = cannot_pretend("moved from another type")};
  }
  ObjectReply read(std::string_view /*type*/, const Value& prior, std::string_view private_data,
                   const Value& /*meta*/) override {
    return {prior, std::string(private_data)};
  }
  ObjectReply plan(const provider::ChangeRequest& request) override {
    return make_up(*block_, request.type, request.config, given_);
  }
  ObjectReply apply(const provider::ChangeRequest& request) override {
    return {request.wanted.deep_unmarked()};
  }
  provider::ImportReply import(std::string_view /*type*/, std::string_view /*id*/) override {
    return {.problems = cannot_pretend("imported")};
  }
  ObjectReply read_data(std::string_view type, const Value& config,
                        const Value& /*meta*/) override {
    return make_up(*block_, type, config, given_);
  }

  ObjectReply open(std::string_view type, const Value& config) override {
    return make_up(*block_, type, config, given_);
  }
  ObjectReply renew(std::string_view /*type*/, std::string_view /*private_data*/) override {
    return {};
  }
  Problems close(std::string_view /*type*/, std::string_view /*private_data*/) override {
    return {};
  }

  std::vector<provider::FunctionSignature> functions() override { return real_.functions(); }
  Value call(const provider::FunctionSignature& function,
             std::span<const Value> arguments) override {
    return real_.call(function, arguments);
  }
  void stop() override {}

 private:
  provider::Provider& real_;
  schema::BlockPtr block_;
  Value given_;
};

}  // namespace

std::unique_ptr<provider::Provider> make_stand_in(provider::Provider& real, schema::BlockPtr block,
                                                  Value given) {
  return std::make_unique<StandIn>(real, std::move(block), std::move(given));
}

}  // namespace loam::testing
