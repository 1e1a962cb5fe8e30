#include "cli/remote/states.h"

#include "render/text.h"

namespace loam::cli::remote {

Flag unit_flag() {
  return text_flag("unit", "PATH", "In a Terragrunt tree, the unit whose state is meant.");
}

Flags state_export_flags() {
  return {text_flag("file", "NAME", "Write NAME.tfstate; with \"-\", print the state."),
          unit_flag()};
}

int export_statefile(const Remote& remote) {
  const Arguments& arguments = remote.arguments;
  JsonWriter request;
  request.begin_object();
  if (arguments.on("draft")) request.key("draft").boolean(true);
  if (arguments.has("unit")) request.key("unit").string(arguments.text("unit"));
  const JsonDocument reply =
      remote.client.post(remote.name + ":exportState", request.end_object().take());
  const Json& link = reply.root()["signedUri"];
  if (arguments.text("file") == "-") {
    remote.invocation.terminal.out(remote.client.read_link(link.text()));
  } else if (arguments.has("file")) {
    remote.save_link(link, ".tfstate");
  } else {
    print_link(remote, reply.root());
  }
  return 0;
}

void print_link(const Remote& remote, const Json& reply) {
  remote.print(reply, render::printable_line(reply["signedUri"].text()) + "\n");
}

}  // namespace loam::cli::remote
