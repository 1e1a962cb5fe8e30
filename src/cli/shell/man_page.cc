#include "cli/shell/man_page.h"

#include <fmt/core.h>

#include <map>

#include "base/strings.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/help.h"
#include "render/text.h"

namespace loam::cli {
namespace {

constexpr std::string_view man_page_start = R"roff(.ad l
.nh
.SH NAME
loam \- plan and apply OpenTofu and Terraform configurations
.SH SYNOPSIS
.B loam
[\fB\-chdir=\fIDIR\fR] \fICOMMAND\fR [\fIoptions\fR] [\fIarguments\fR]
.SH DESCRIPTION
Loam is an infrastructure\-as\-code engine.
It reads the same files as OpenTofu, runs the same providers, and keeps the same
state and lock files.
In a root module, run \fBloam init\fR, \fBloam plan\fR and \fBloam apply\fR.
.PP
\fBloam\-demo\fR shows it at work in a temporary folder, with no network or
account.
)roff";

constexpr std::string_view man_page_end = R"roff(.SH EXIT STATUS
0 on success; 1 on an error, a refused approval or an interrupt; 2 where a
command was asked to report changes or differences and found some; 3 if
\fB\-check\fR found files to change, or a run on a server waits for approval;
127 if no command was given.
.SH SEE ALSO
The manual covers environment variables, files and all else.
It starts at \fIshare/doc/loam/README.md\fR, under the prefix that Loam is
installed in.
)roff";

std::string roff_text(std::string_view text) {
  std::string escaped = replace_all(text, "\\", "\\e");
  escaped = replace_all(replace_all(escaped, "-", "\\-"), "'", "\\(aq");
  return replace_all(replace_all(escaped, "~", "\\(ti"), "`", "\\(ga");
}

std::string roff_paragraphs(std::string_view text) {
  constexpr std::size_t width = 70;
  const std::string wrapped = roff_text(render::wrap(text, width));
  std::string lines;
  for (const std::string_view line : split(wrapped, '\n')) {
    lines += line.empty() ? ".sp" : fmt::format("{}{}", line.starts_with('.') ? "\\&" : "", line);
    lines += '\n';
  }
  return lines;
}

std::string roff_flags(const Flags& flags) {
  std::string rows;
  for (const Flag& flag : flags) {
    if (flag.help.empty()) continue;
    rows += fmt::format(".TP\n.B {}\n{}", roff_text(flag_usage(flag)), roff_paragraphs(flag.help));
  }
  return rows;
}

std::string roff_command(std::string_view name, const Command& command) {
  const std::string usage = fmt::format("loam {} [options] {}", name, command.operands);
  return fmt::format(".SS {}\n{}.PP\nExample:\n.B {}\n{}", roff_text(trim(usage)),
                     roff_paragraphs(command.description),
                     replace_all(roff_text(command.example), "\"", "\\(dq"),
                     roff_flags(command.flags));
}

}  // namespace

std::string man_page() {
  std::map<std::string_view, Command> commands;
  for (const CommandEntry& entry : command_table()) commands.emplace(entry.name, entry.declare());
  std::string page = fmt::format(".TH LOAM 1 \"\" \"Loam {}\"\n{}", loam_version, man_page_start);
  page += ".SH OPTIONS\n.SS Before the command\n" + roff_flags(global_flags());
  page += ".SS Of every command\n" + roff_flags(view_flags()) + ".SH COMMANDS\n";
  for (const auto& [name, command] : commands) {
    if (!command.summary.empty()) page += roff_command(name, command);
  }
  return page += man_page_end;
}

}  // namespace loam::cli
