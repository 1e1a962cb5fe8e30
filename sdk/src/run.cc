#include <fmt/core.h>

#include <cstdio>
#include <tuple>

#include "base/os/program.h"
#include "reference.h"
#include "server.h"
#include "service.h"

namespace loam::sdk::detail {

int run(const Definition& definition, int argc, const char* const* argv) {
  const std::string program = "terraform-provider-" + definition.settings.name;
  try {
    const Catalogue catalogue(definition);
    if (argc == 3 && std::string_view(argv[1]) == "docs") {
      write_reference(catalogue, argv[2]);
      return 0;
    }
    Environment environment = os::process_environment();
    if (environment.get(wire::cookie_name) != wire::cookie_value) {
      fmt::print(stderr,
                 "{0} is a plugin, which Loam, OpenTofu or Terraform starts.\n"
                 "To write its reference pages, run: {0} docs FOLDER\n",
                 program);
      return 1;
    }
    Service service(catalogue);
    serve({.environment = std::move(environment),
           .answer = [&](wire::Method method,
                         const std::string& request) { return service.answer(method, request); },
           .on_shutdown = [&] { std::ignore = service.answer(wire::Method::stop, {}); }});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", program, error.what());
    return 1;
  }
}

}  // namespace loam::sdk::detail
