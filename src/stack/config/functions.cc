#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <span>

#include "base/file.h"
#include "base/semver.h"
#include "base/strings.h"
#include "stack/config/layer.h"
#include "stack/paths.h"
#include "value/json_codec.h"

// The functions that Terragrunt adds to the engine's.
namespace loam::stack {
namespace {

using hcl::CallError;

/// One call. Arguments are strings, but for the fallback of `read_terragrunt_config`.
struct Asked {
  const Layer& layer;
  std::span<const Value> arguments;

  [[nodiscard]] std::string text(std::size_t index) const {
    return std::string(arguments[index].as_string());
  }
  [[nodiscard]] const std::string& directory() const { return layer.reading().directory(); }
  [[nodiscard]] ReadState& state() const { return layer.reading().state(); }
  [[nodiscard]] const Options& options() const { return state().session.options(); }
  /// The file that the first argument names, which counts as read.
  [[nodiscard]] std::string file() const {
    return *state().result.files_read.insert(resolve_path(directory(), text(0))).first;
  }
};

Value string_list(const std::vector<std::string>& items) {
  std::vector<Value> values;
  values.reserve(items.size());
  for (const std::string& item : items) values.push_back(Value::string(item));
  return Value::list(Type::string(), std::move(values));
}

Value find_in_parent_folders(const Asked& call) {
  const std::string name = call.arguments.empty() ? "terragrunt.hcl" : call.text(0);
  for (std::string folder = call.directory(); folder != "/";) {
    folder = parent_path(folder);
    const std::string path = clean_path(fmt::format("{}/{}", folder, name));
    if (file_kind(path) != FileKind::missing) return Value::string(path);
    call.state().result.files_read.insert(path);
  }
  if (call.arguments.size() == 2) return call.arguments[1];
  throw CallError(fmt::format("no folder above {} holds {}",
                              quote(call.state().session.shown(call.directory())), quote(name)));
}

/// The folder of the included file that is meant; with no includes, that of the file itself.
std::string parent_directory(const Asked& call) {
  const auto& layers = call.layer.reading().layers();
  if (call.layer.is_included()) return parent_path(call.layer.path());
  if (layers.size() <= 2) return parent_path(layers.back().path());
  for (const Layer& layer : layers) {
    if (!call.arguments.empty() && layer.inclusion().label == call.text(0))
      return parent_path(layer.path());
  }
  throw CallError("this file has several include blocks, so give the name of one");
}

std::string repository_of(const Asked& call) {
  std::string root = repository_root(call.directory());
  if (root.empty()) throw CallError("this folder is not in a Git repository");
  return root;
}

Value get_env(const Asked& call) {
  const Environment& environment = call.options().environment;
  if (environment.has(call.text(0))) return Value::string(environment.get(call.text(0)));
  if (call.arguments.size() == 2) return call.arguments[1];
  throw CallError(fmt::format("the environment variable {} is not set", quote(call.text(0))));
}

Value program_output(const Asked& call, Session::Program program) {
  ReadState& state = call.state();
  if (state.holds_programs) return Value::unknown(Type::string());
  program.directory = call.directory();
  return Value::string(state.session.output_of(program));
}

Value run_cmd(const Asked& call) {
  using Reuse = Session::Program::Reuse;
  Session::Program program;
  Marks marks = Marks::none;
  for (const Value& argument : call.arguments) {
    marks |= argument.marks();
    program.secrets.add(argument);
    const std::string_view word = argument.as_string();
    if (!program.command.empty() || !word.starts_with("--terragrunt-")) {
      program.command.emplace_back(word);
    } else if (word == "--terragrunt-quiet") {
      program.quiet = true;
    } else if (word == "--terragrunt-global-cache" || word == "--terragrunt-no-cache") {
      const Reuse reuse = word == "--terragrunt-no-cache" ? Reuse::never : Reuse::everywhere;
      if (program.reuse != Reuse::in_directory && program.reuse != reuse)
        throw CallError("--terragrunt-global-cache and --terragrunt-no-cache exclude each other");
      program.reuse = reuse;
    } else {
      throw CallError("there is no option " + quote(word));
    }
  }
  if (program.command.empty()) throw CallError("no program is named");
  program.quiet = program.quiet || has(marks, Marks::sensitive);
  const Value output = program_output(call, std::move(program));
  const std::string_view text = output.as_string();
  if (!text.ends_with('\n')) return output.marked(marks);
  return Value::string(std::string(text.substr(0, text.size() - 1))).marked(marks);
}

Value sops_decrypt_file(const Asked& call) {
  return program_output(call, {.command = {"sops", "--decrypt", call.file()},
                               .reuse = Session::Program::Reuse::everywhere,
                               .quiet = true})
      .marked(Marks::sensitive);
}

/// Bucket names are made from these answers, so this chooses as Terragrunt does: keys in the
/// environment win over any role, and an included file does not see the role of its unit.
Role role_for_questions(const Asked& call) {
  const Environment& environment = call.options().environment;
  if (!environment.get("AWS_ACCESS_KEY_ID").empty() &&
      !environment.get("AWS_SECRET_ACCESS_KEY").empty())
    return {};
  call.state().result.used_credentials = true;
  const FileRoles& roles = call.state().request.roles;
  const auto own = roles.find(call.layer.path());
  return own == roles.end() ? call.options().role : own->second;
}

Value ask_aws(const Asked& call, const std::function<std::string(Session&, const Role&)>& ask) {
  ReadState& state = call.state();
  if (state.holds_programs) return Value::unknown(Type::string());
  return Value::string(ask(state.session, role_for_questions(call)));
}

template <std::string Caller::* Fact>
Value caller_fact(const Asked& call) {
  return ask_aws(call,
                 [](Session& session, const Role& role) { return session.caller(role).*Fact; });
}

void throw_first_error(const Diagnostics& problems) {
  for (const Diagnostic& problem : problems) {
    if (!problem.is_error()) continue;
    std::string cause =
        fmt::format("{}: {}: {}", problem.range ? problem.range.place() : "in that file",
                    problem.summary, problem.detail);
    if (cause.ends_with('.')) cause.pop_back();
    throw CallError(cause);
  }
}

Value read_terragrunt_config(const Asked& call) {
  ReadState& state = call.state();
  std::string path = call.file();
  if (file_kind(path) == FileKind::directory && !unit_file_in(path).empty())
    path = unit_file_in(path);
  if (file_kind(path) != FileKind::regular) {
    if (call.arguments.size() == 2) return call.arguments[1];
    throw CallError("there is no file " + quote(state.session.shown(path)));
  }
  if (std::ranges::count(state.open_files, path) != 0) {
    throw CallError(quote(state.session.shown(path)) + " comes to read itself");
  }
  Diagnostics problems;
  Value value = file_name(path) == values_file
                    ? state.session.parsed(path, nullptr).constants(problems)
                    : Reading(state, path, problems).as_value();
  throw_first_error(problems);
  return value;
}

Value read_tfvars_file(const Asked& call) {
  Diagnostics problems;
  const Value all = call.state().session.parsed(call.file(), nullptr).constants(problems);
  throw_first_error(problems);
  return Value::string(value_to_json(all, all.type()));
}

Value constraint_check(const Asked& call) {
  const std::string text = call.text(0);
  const auto version = Version::parse(text.starts_with('v') ? text.substr(1) : text);
  if (!version) throw CallError(0, version.error().message);
  const auto allowed = VersionConstraints::parse(call.text(1), VersionConstraints::Dialect::engine);
  if (!allowed) throw CallError(1, allowed.error().message);
  return Value::boolean(allowed->allows(*version));
}

Value get_working_dir(const Asked& call) {
  const std::string& directory = call.state().request.working_directory;
  return directory.empty() ? Value::unknown(Type::string()) : Value::string(directory);
}

Value mark_as_read(const Asked& call) {
  static_cast<void>(call.file());
  return call.arguments[0];
}

/// Failures of the network, and of AWS, that are worth another try.
Value default_retryable_errors(const Asked& /*call*/) {
  return string_list({"(?is).*(tcp|TLS handshake).*time(d )?out.*",
                      "(?is).*connection reset by peer.*", "(?is).*429 Too Many Requests.*",
                      "(?s).*Client\\.Timeout exceeded.*",
                      "(?s).*Connection closed by remote host.*",
                      "(?s).*(provider|registry).*context deadline exceeded.*",
                      "(?s).*request to update this alarm is in progress.*",
                      "(?s).*TooManyUpdates.*", "(?s).*NoSuchBucket.*"});
}

struct Builtin {
  std::string_view name;
  std::size_t least;
  std::size_t most;
  Value (*run)(const Asked&);
};

constexpr std::size_t any_number = std::string::npos;

constexpr Builtin builtins[] = {
    {"constraint_check", 2, 2, constraint_check},
    {"find_in_parent_folders", 0, 2, find_in_parent_folders},
    {"get_aws_account_alias", 0, 0,
     [](const Asked& call) { return ask_aws(call, &Session::account_alias); }},
    {"get_aws_account_id", 0, 0, caller_fact<&Caller::account>},
    {"get_aws_caller_identity_arn", 0, 0, caller_fact<&Caller::arn>},
    {"get_aws_caller_identity_user_id", 0, 0, caller_fact<&Caller::user_id>},
    {"get_default_retryable_errors", 0, 0, default_retryable_errors},
    {"get_env", 1, 2, get_env},
    {"get_original_terragrunt_dir", 0, 0,
     [](const Asked& call) { return Value::string(parent_path(call.state().request.path)); }},
    {"get_parent_terragrunt_dir", 0, 1,
     [](const Asked& call) { return Value::string(parent_directory(call)); }},
    {"get_path_from_repo_root", 0, 0,
     [](const Asked& call) {
       return Value::string(relative_path(repository_of(call), call.directory()));
     }},
    {"get_path_to_repo_root", 0, 0,
     [](const Asked& call) {
       return Value::string(relative_path(call.directory(), repository_of(call)));
     }},
    {"get_platform", 0, 0, [](const Asked&) { return Value::string("linux"); }},
    {"get_repo_root", 0, 0, [](const Asked& call) { return Value::string(repository_of(call)); }},
    {"get_terraform_cli_args", 0, 0,
     [](const Asked& call) { return string_list(call.options().command.words); }},
    {"get_terraform_command", 0, 0,
     [](const Asked& call) { return Value::string(call.options().command.name()); }},
    {"get_terraform_commands_that_need_input", 0, 0,
     [](const Asked&) { return string_list({"apply", "import", "init", "plan", "refresh"}); }},
    {"get_terraform_commands_that_need_locking", 0, 0,
     [](const Asked&) {
       return string_list({"apply", "destroy", "import", "plan", "refresh", "taint", "untaint"});
     }},
    {"get_terraform_commands_that_need_parallelism", 0, 0,
     [](const Asked&) { return string_list({"apply", "plan", "destroy"}); }},
    {"get_terraform_commands_that_need_vars", 0, 0,
     [](const Asked&) {
       return string_list({"apply", "console", "destroy", "import", "plan", "push", "refresh"});
     }},
    {"get_terragrunt_dir", 0, 0, [](const Asked& call) { return Value::string(call.directory()); }},
    {"get_terragrunt_source_cli_flag", 0, 0,
     [](const Asked& call) { return Value::string(call.options().source); }},
    {"get_working_dir", 0, 0, get_working_dir},
    {"mark_as_read", 1, 1, mark_as_read},
    {"path_relative_from_include", 0, 1,
     [](const Asked& call) {
       return Value::string(relative_path(call.directory(), parent_directory(call)));
     }},
    {"path_relative_to_include", 0, 1,
     [](const Asked& call) {
       return Value::string(relative_path(parent_directory(call), call.directory()));
     }},
    {"read_terragrunt_config", 1, 2, read_terragrunt_config},
    {"read_tfvars_file", 1, 1, read_tfvars_file},
    {"run_cmd", 1, any_number, run_cmd},
    {"sops_decrypt_file", 1, 1, sops_decrypt_file},
};

hcl::Function bind_builtin(const Builtin& builtin, const Layer& layer) {
  // `run_cmd` has to know its secrets, to keep them out of what the program prints.
  const hcl::Parameter text{
      .name = "argument", .type = Type::string(), .allow_marked = builtin.run == run_cmd};
  hcl::Function function{.name = std::string(builtin.name),
                         .parameters = std::vector(builtin.least, text)};
  if (builtin.most > builtin.least) function.variadic = text;
  if (builtin.run == read_terragrunt_config) {
    function.variadic = {
        .name = "fallback", .allow_null = true, .allow_unknown = true, .allow_dynamic = true};
  }
  function.run = [&builtin, &layer](const hcl::Call& call) {
    if (call.arguments.size() > builtin.most)
      throw CallError(builtin.most, "there is no place for this argument");
    try {
      return builtin.run({layer, call.arguments});
    } catch (const CallError&) {
      throw;
    } catch (const std::runtime_error& failure) {
      throw CallError(failure.what());
    }
  };
  return function;
}

hcl::Function noting_reads(const hcl::Function& reader, const std::string& base, ReadState& state) {
  hcl::Function noting = reader;
  noting.run = [&reader, base, &state](const hcl::Call& call) {
    state.result.files_read.insert(resolve_path(base, call[0].as_string()));
    return reader.run(call);
  };
  return noting;
}

/// So that `inputs = merge(local.secrets, { … })` does not make a secret of every input.
hcl::Function keeping_secrets_apart(const hcl::Function& merge) {
  hcl::Function apart = merge;
  apart.run = [&merge](const hcl::Call& call) {
    std::vector<Value> maps;
    maps.reserve(call.arguments.size());
    for (const Value& map : call.arguments) {
      std::vector<Value> members;
      members.reserve(map.size());
      for (const Value& member : map.elements()) members.push_back(member.marked(map.marks()));
      maps.push_back((members.empty() ? map : map.with_elements(std::move(members))).unmarked());
    }
    return merge.run({maps, call.result_type, call.scope});
  };
  return apart;
}

}  // namespace

std::optional<hcl::Function> layer_function(const Layer& layer, std::string_view name) {
  const auto* builtin = std::ranges::find(builtins, name, &Builtin::name);
  if (builtin != std::end(builtins)) return bind_builtin(*builtin, layer);
  const bool reads_file = name.starts_with("file") || name == "templatefile";
  if (!reads_file && name != "merge") return std::nullopt;
  ReadState& state = layer.reading().state();
  const std::string base = parent_path(layer.path());
  const hcl::Function* plain = state.session.functions_in(base).find(name);
  if (plain == nullptr) return std::nullopt;
  return reads_file ? noting_reads(*plain, base, state) : keeping_secrets_apart(*plain);
}

}  // namespace loam::stack
