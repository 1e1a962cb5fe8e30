#include "server/api/access/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/file.h"
#include "base/strings.h"
#include "cli/command.h"
#include "cli/server_flags.h"
#include "render/text.h"
#include "server/model/codec.h"
#include "server/model/names.h"
#include "server/model/refusal.h"
#include "server/store/tables.h"

namespace loam::cli {
namespace {

constexpr const char* token_actor = "command-line";

enum class NewStore : std::uint8_t { allowed, refused };

/// Prints what `body` gives, once its transaction is committed.
int on_token_store(Invocation& invocation, NewStore new_store,
                   const std::function<std::string(server::Transaction&)>& body) {
  const auto options = read_store_options(invocation);
  if (!options) return 1;
  if (new_store == NewStore::refused && options->database.empty() &&
      file_kind(options->data_directory) == FileKind::missing) {
    refuse_server_flag(invocation, "data-dir",
                       fmt::format("No server has kept its data in {}.", options->data_directory));
    return 1;
  }
  try {
    server::Store store(*options);
    invocation.terminal.out(store.write(body));
    return 0;
  } catch (const server::Refusal& refusal) {
    invocation.diagnostics.error("token-refused"_code, "Cannot change the tokens")
        .because(refusal.what());
    return 1;
  }
}

int run_tokens_create(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const std::vector<std::string_view>& roles = server::shape_of<server::Role>().choices;
  const auto role = std::find_if(roles.begin(), roles.end(), [&](std::string_view name) {
    return ascii_lower(name) == ascii_lower(arguments.text("role", "viewer"));
  });
  if (role == roles.end()) {
    refuse_server_flag(invocation, "role", "It is viewer, planner, applier or admin.");
    return 1;
  }
  return on_token_store(invocation, NewStore::allowed, [&](server::Transaction& tx) {
    server::Token wanted{.role = static_cast<server::Role>(role - roles.begin()),
                         .description = arguments.text("description")};
    if (arguments.has("expires")) wanted.expire_time = tx.now() + arguments.duration("expires");
    const std::string id = arguments.operands().empty() ? "" : arguments.operands()[0];
    const server::api::IssuedToken issued = server::api::create_token(tx, token_actor, id, wanted);
    return (arguments.on("json") ? issued.json() : issued.secret) + '\n';
  });
}

std::string token_table(const std::vector<server::Token>& tokens) {
  std::size_t width = 2;
  for (const server::Token& token : tokens)
    width = std::max(width, server::id_of(token.name).size());
  const auto row = [&](std::string_view id, std::string_view role, std::string_view expiry,
                       std::string_view description) {
    const std::string line =
        fmt::format("{:{}}  {:7}  {:24}  {}", id, width, role, expiry, description);
    return std::string(trim(line)) + '\n';
  };
  std::string text = row("ID", "ROLE", "EXPIRES", "DESCRIPTION");
  for (const server::Token& token : tokens) {
    text +=
        row(server::id_of(token.name), ascii_lower(server::name_of(token.role)),
            token.expire_time == server::Time() ? "never" : server::format_time(token.expire_time),
            render::printable_line(token.description));
  }
  return text;
}

int run_tokens_list(Invocation& invocation) {
  return on_token_store(invocation, NewStore::refused, [&](server::Transaction& tx) {
    const std::vector<server::Token> tokens = server::list<server::Token>(tx, {});
    if (!invocation.arguments.on("json")) return token_table(tokens);
    JsonWriter out;
    out.begin_object().key("tokens").begin_array();
    for (const server::Token& token : tokens) out.token(to_json(token, server::Form::shown));
    return out.end_array().end_object().take() + '\n';
  });
}

int run_tokens_revoke(Invocation& invocation) {
  const std::string name = "tokens/" + server::id_of(invocation.arguments.operands()[0]);
  return on_token_store(invocation, NewStore::refused, [&](server::Transaction& tx) {
    server::api::revoke_token(tx, token_actor, name);
    return fmt::format("Revoked {}.\n", name);
  });
}

}  // namespace

Command tokens_create_command() {
  return {.summary = "Make a token for the deployment server",
          .description =
              "Prints a new token, which cannot be shown again. It works on the server's database "
              "and needs no token itself, so it can replace a lost admin token.",
          .example = "loam tokens create -role planner -expires 720h ci",
          .operands = "[ID]",
          .max_operands = 1,
          .flags = anywhere(combine(
              {{text_flag("role", "ROLE", "viewer (the default), planner, applier or admin."),
                duration_flag("expires", "End it after this long. The default is never."),
                text_flag("description", "TEXT", "Say what it is for."),
                switch_flag("json", "Print the token's record, with its secret.")},
               store_flags()})),
          .run = run_tokens_create};
}

Command tokens_list_command() {
  return {.summary = "List the deployment server's tokens",
          .description = "Lists the tokens in the server's database, without their secrets.",
          .example = "loam tokens list",
          .flags = combine({{switch_flag("json", "Print JSON.")}, store_flags()}),
          .run = run_tokens_list};
}

Command tokens_revoke_command() {
  return {.summary = "Revoke a token of the deployment server",
          .description = "Ends a token at once on all servers, with its sessions and signed URIs.",
          .example = "loam tokens revoke ci",
          .operands = "ID",
          .min_operands = 1,
          .max_operands = 1,
          .flags = anywhere(store_flags()),
          .run = run_tokens_revoke};
}

}  // namespace loam::cli
