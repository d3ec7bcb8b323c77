#include "cli/builtin/contributions.hpp"
#include "cli/completion.hpp"

namespace tenon::runtime {
namespace {

struct CompletionInput {
  Shell shell = Shell::bash;
  static constexpr auto fields =
      tenon::fields(field("shell", &CompletionInput::shell, "bash, zsh or fish").positional());
};

}  // namespace

void add_completion_verb(tenon::Module& module) {
  const auto script = [](const CompletionInput& input, Call& /*call*/) -> Result<std::string> {
    return std::string(completion_script(input.shell));
  };
  module.verb("completion", "Print the completion script for a shell", script)
      .read_only()
      .set(local_mark, true);
}

}  // namespace tenon::runtime
