#include <functional>

#include "cli/command.h"
#include "cli/program.h"
#include "project/result_file.h"
#include "testing/runner.h"

namespace loam::cli {
namespace {

int run_test(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const std::string directory = arguments.text("test-directory");
  static_cast<void>(invocation.view());  // It starts the event stream, and announces interrupts.
  const auto view = invocation.json_events
                        ? testing::make_json_view(invocation.streams())
                        : testing::make_human_view(invocation.view_options(), invocation.streams());

  project::Options options = invocation.project_options();
  options.ask = nullptr;
  testing::add_test_variable_files(directory, options);
  project::Project* project = open_with_program(invocation, std::move(options));
  if (project == nullptr) return 1;
  testing::Suite suite(*project, directory);
  // Shared, because a second interrupt may come at any time until the process exits.
  const auto runner = std::make_shared<testing::Runner>(
      *project, suite, *view,
      testing::Runner::Options{arguments.all("filter"), arguments.on("verbose"),
                               std::bind_front(&Invocation::sifted, &invocation)});
  if (!runner->prepare(invocation.diagnostics)) return 1;
  invocation.flush_diagnostics();

  invocation.before_abandon([weak = std::weak_ptr(runner)] {
    if (const auto running = weak.lock()) running->abandon();
  });
  const std::vector<testing::FileResult> results = runner->run();
  if (const std::string report = arguments.text("junit-xml"); !report.empty()) {
    project::write_result_file(invocation.path(report), testing::junit_xml(results));
  }
  const bool passed = testing::Summary::of(results).status == testing::Status::pass;
  return passed && !invocation.cancellation.requested() ? 0 : 1;
}

}  // namespace

Command test_command() {
  const Flags own{text_flag("filter", "FILE", "Run only this test file. May be repeated."),
                  switch_flag("verbose", "Print the plan or state of each run."),
                  switch_flag("json", "Print a stream of JSON events."),
                  text_flag("junit-xml", "FILE", "Also write the results here, as JUnit XML.")};
  return {.summary = "Run the module's test files",
          .description =
              "Plans or applies each run block of the .tftest.hcl and .tofutest.hcl files, checks "
              "its assertions, and destroys what it made. What is not mocked is real "
              "infrastructure. The module's own state is not used.",
          .example = "loam test -filter=tests/network.tftest.hcl",
          .flags = combine({own, test_directory_flags(), variable_flags(), program_flags(),
                            parallelism_flags()}),
          .json_events = true,
          .run = run_test};
}

}  // namespace loam::cli
