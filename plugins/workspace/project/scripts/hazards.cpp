#include "scripts/hazards.hpp"

#include <array>

#include "common/shell_words.hpp"
#include "common/workspace_members.hpp"

namespace tenon::project {
namespace {

constexpr std::string_view fixes = "fixes files";
constexpr std::string_view watches = "watches";
constexpr std::string_view ships = "deploys or publishes";

/// Programs whose other arguments are files to look at, whatever those are called.
constexpr std::string_view inspectors =
    "jest vitest mocha ava tap pytest eslint stylelint prettier tsc mypy flake8 pylint shellcheck "
    "cd rm rimraf mkdir cp mv cat grep test [";

std::optional<Hazard> hazard_of_flags(const Invocation& command) {
  struct Rule {
    std::string_view effect, flags, programs;
  };
  static constexpr std::array rules{
      Rule{fixes, "--fix --fix-only --autofix --write --apply --apply-unsafe --in-place", ""},
      Rule{fixes, "--updateSnapshot --update-snapshot --update-snapshots", ""},
      Rule{fixes, "-u --update", "jest vitest ava playwright test ncu npm-check-updates npm-check"},
      Rule{fixes, "-w", "prettier gofmt goimports shfmt"},
      Rule{fixes, "-i", "clang-format sed"},
      Rule{fixes, "-a -A -x --autocorrect --autocorrect-all --auto-correct --auto-correct-all", "rubocop"},
      Rule{watches, "--watch --watchAll --watch-all --watch-path --looponfail", ""},
      Rule{watches, "-w", "tsc vue-tsc mocha vitest ava tap rollup webpack babel sass"},
      Rule{watches, "--ui", "vitest playwright"},
  };
  for (const auto& rule : rules) {
    if (!rule.programs.empty() && !is_among(command.program(), rule.programs)) continue;
    if (std::string spelt; command.flag(rule.flags, &spelt) == true) return Hazard{rule.effect, spelt};
  }
  return std::nullopt;
}

std::optional<Hazard> hazard_of_program(const Invocation& command) {
  const std::string& program = command.program();
  const auto action = concat(program, '+', command.subcommand());
  const auto is = [&](std::string_view list) { return is_among(program, list) || is_among(action, list); };
  if (is("nodemon watchexec chokidar onchange ptw vitest+watch vitest+dev cypress+open ng+test")) {
    return Hazard{watches, program};
  }
  if (is("semantic-release np gh-pages vercel git+push docker+push twine+upload kubectl+apply "
         "terraform+apply scp sftp aws+s3 gsutil gh+release helm+upgrade") &&
      !command.flag("--dry-run")) {
    return Hazard{ships, program};
  }
  const auto is_remote = [](const std::string& word) {
    return !word.starts_with('-') && contains(word, ":");
  };
  if (program == "rsync" && std::ranges::any_of(command.words(), is_remote)) return Hazard{ships, program};
  if (is("changeset+version lerna+version standard-version")) return Hazard{fixes, program};
  if (is("lint-staged black isort rustfmt cargo+fmt go+fmt deno+fmt dprint+fmt ruff+format "
         "mix+format dotnet+format zig+fmt phpcbf pint rector") &&
      !command.flag("--check --check-only --diff --check-formatted --verify-no-changes --test --dry-run")) {
    return Hazard{fixes, program};
  }
  return std::nullopt;
}

/// Subcommands, tasks and script files say what they do by name, as in `node scripts/deploy.js`.
std::optional<Hazard> hazard_of_operands(const Invocation& command) {
  const Words& words = command.words();
  if (is_among(command.program(), inspectors)) return std::nullopt;
  const bool runs_tasks = command.runs_scripts();
  for (std::size_t i = command.first(); i < words.size(); ++i) {
    const auto& word = words[i];
    // What follows `go test` or `node --test` selects tests.
    if (!runs_tasks && is_among(word, "test --test")) break;
    if (word.starts_with('-') || contains(word, " ") || command.is_option_value(i)) continue;
    if (contains(word, ".") && any_among(name_segments(word), "test tests spec")) continue;
    const auto effect = effect_of_name(base_name(word));
    // A migration is deployed to the tests' database, and `fix-imports.js` is a step of a build.
    if (i > 0 && words[i - 1] == "migrate") continue;
    if (effect == fixes && contains(word, ".") && !runs_tasks &&
        !is_among(split(base_name(word), '.').front(), "fix autofix fix-lint lint-fix"))
      continue;
    if (!effect.empty() && !(effect != watches && command.flag("--dry-run"))) return Hazard{effect, word};
  }
  return std::nullopt;
}

}  // namespace

std::string_view effect_of_name(std::string_view name) {
  const Words segments = name_segments(spaced_at_humps(name));
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (i > 0 && segments[i - 1] == "no") continue;
    if (is_among(segments[i], "fix autofix write")) return fixes;
    if (is_among(segments[i], "watch watchall")) return watches;
    // `build:release` names a kind of build.
    if (is_among(segments[i], "deploy publish") || (i == 0 && segments[i] == "release")) return ships;
  }
  return {};
}

std::optional<Hazard> hazard_of(const Invocation& command, bool unwatched) {
  for (const auto& hazard :
       {hazard_of_flags(command), hazard_of_program(command), hazard_of_operands(command)}) {
    if (hazard && !(hazard->effect == watches && (unwatched || command.is_unwatched()))) return hazard;
  }
  return std::nullopt;
}

bool is_placeholder(std::string_view body) {
  if (is_among(join(words_in(body), "+"), "npm+ci npm+install pnpm+install yarn+install bun+install"))
    return true;
  bool has_outcome = false;
  for (const auto& words : shell_commands(body)) {
    if (!is_among(words.front(), "echo printf exit true false : 1 2")) return false;
    has_outcome |= !is_among(join(words, "+"), "true : exit exit+0");
  }
  return !has_outcome ||
         any_among(
             name_segments(body),
             "no not none nothing todo skip skipped skipping tbd wip yet later placeholder missing add root");
}

}  // namespace tenon::project
