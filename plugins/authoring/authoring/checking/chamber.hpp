// Where the module being checked runs: a real host under bubblewrap. It sees the system's folders, Tenon and
// copies of the modules, all read-only. Its project, home and /tmp are in memory and new for each run. It has
// no network and nothing of the user's files, settings or environment.
#pragma once

#include "files.hpp"
#include "tenon/support/process.hpp"

namespace tenon::authoring {

class Chamber {
 public:
  /// The name that a host gives the module if its manifest has no usable one.
  static constexpr std::string_view subject = "subject";
  /// A file in the scratch project.
  static constexpr std::string_view sample_file = "/check/project/sample.txt";

  struct Run {
    /// What follows `tenon --json`.
    std::vector<std::string> words;
    std::string input;
    std::vector<std::string> environment;
  };

  struct Outcome {
    Finished finished;
    /// See probe/notes.hpp.
    std::string notes;
  };

  /// `settings` is the text of the settings file that the module gets.
  static Result<Chamber> prepare(Call& call, const fs::path& folder, const Json& manifest,
                                 std::string_view settings);

  /// Until this, the host has the module as it is, beside all the shipped ones. From now on the witness
  /// stands in for its library, if it has one, and only the driver, the module and what that requires are on.
  Result<> add_probe(const Json& manifest, const std::vector<std::string>& kinds);

  /// For a script or commands: shows the interpreter and the packages that the user's own host would use.
  Result<> show_programs(const Json& manifest);

  Result<Outcome> run(const Run& run) const;

  /// With the module's real folder in place of the one inside.
  std::string outside_view(std::string_view text) const;

 private:
  Chamber(Call& call, fs::path folder, TemporaryFolder scratch)
      : call_(&call), folder_(std::move(folder)), scratch_(std::move(scratch)) {}

  void bind_requirements(const Json& manifest);

  Call* call_;
  fs::path folder_;
  TemporaryFolder scratch_;
  std::string bubblewrap_;
  std::vector<std::string> mounts_;
  std::vector<std::string> environment_;
};

}  // namespace tenon::authoring
