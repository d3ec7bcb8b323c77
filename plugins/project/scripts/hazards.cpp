#include "scripts/hazards.hpp"

#include <array>
#include <set>
#include <utility>

#include "tenon/internal/workspace_members.hpp"
#include "tenon/support/glob.hpp"

namespace tenon::project {
namespace {

constexpr std::string_view fixes = "fixes files";
constexpr std::string_view watches = "watches";
constexpr std::string_view ships = "deploys or publishes";

constexpr std::string_view script_runners =
    "npm pnpm yarn bun run-s run-p npm-run-all npm-run-all2 concurrently conc make --run";
/// Words that come before the program that matters.
constexpr std::string_view launchers =
    "npm pnpm yarn bun npx pnpx bunx exec dlx run run-script env cross-env dotenv time sudo c8 nyc uv uvx "
    "poetry python python3 node if then else do ! {";
/// Programs that take whole commands as arguments.
constexpr std::string_view command_takers =
    "sh bash zsh eval concurrently conc cross-env-shell npm-run-all run-s run-p start-server-and-test -c";
/// Programs whose other arguments are files to look at, whatever those are called.
constexpr std::string_view inspectors =
    "jest vitest mocha ava tap pytest eslint stylelint prettier tsc mypy flake8 pylint shellcheck "
    "cd rm rimraf mkdir cp mv cat grep test [";

struct Hazard {
  std::string_view effect;
  std::string cause;
};

struct Call {
  std::string name;
  /// The caller passes --watch=false or the like, which overrides the script's own flag.
  bool unwatched = false;
  auto operator<=>(const Call&) const = default;
};

std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string_view effect_of_name(std::string_view name) {
  std::string spaced;
  for (const char letter : name) {
    const bool hump = letter >= 'A' && letter <= 'Z' && !spaced.empty() && spaced.back() >= 'a';
    spaced += hump ? concat(' ', letter) : concat(letter);
  }
  const Words segments = name_segments(spaced);
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (i > 0 && segments[i - 1] == "no") continue;
    if (is_among(segments[i], "fix autofix write")) return fixes;
    if (is_among(segments[i], "watch watchall")) return watches;
    // `build:release` names a kind of build.
    if (is_among(segments[i], "deploy publish") || (i == 0 && segments[i] == "release")) return ships;
  }
  return {};
}

/// One simple command, seen past its variable assignments and launchers.
class Invocation {
 public:
  explicit Invocation(Words words) : words_(std::move(words)) {
    const auto is_preamble = [&](std::size_t i) {
      return (words_[i].starts_with('-') && words_[i] != "--test") || contains(words_[i], "=") ||
             is_among(words_[i], launchers) || is_option_value(i);
    };
    while (first_ + 1 < words_.size() && is_preamble(first_)) ++first_;
    program_ = base_name(words_[first_]);
    // As in `prettier@3` and `bin/jest.js`.
    program_.resize(std::min({program_.size(), program_.find('@', 1), program_.rfind(".js")}));
  }

  bool only_prints() const { return is_among(program_, "echo printf"); }
  bool takes_commands() const { return any_among(words_, command_takers); }
  const Words& words() const { return words_; }

  bool is_unwatched() const {
    return any_among(words_, "--no-watch --no-watchAll --run") || flag("--watch --watchAll") == false;
  }

  std::optional<Hazard> hazard(bool unwatched) const {
    for (const auto& hazard : {hazard_of_flags(), hazard_of_program(), hazard_of_operands()}) {
      if (hazard && !(hazard->effect == watches && (unwatched || is_unwatched()))) return hazard;
    }
    return std::nullopt;
  }

  /// The names and globs by which it may call other scripts.
  Words callees() const {
    if (!any_among(words_, script_runners)) return {};
    Words names;
    for (std::size_t i = first_; i < words_.size(); ++i) {
      const std::string_view word = words_[i];
      const auto prefix = word.substr(0, word.find(':'));
      const bool shorthand = prefix != word && is_among(prefix, "npm pnpm yarn bun");
      if (word != "--" && !is_option_value(i)) {
        names.emplace_back(shorthand ? word.substr(prefix.size() + 1) : word);
      }
    }
    return names;
  }

 private:
  bool is_option_value(std::size_t i) const {
    return i > 0 &&
           (is_among(words_[i - 1], "--filter -F --workspace workspace --prefix --cwd --dir -C --config") ||
            (words_[i - 1] == "-e" && has(words_, "dotenv")));
  }

  /// Whether the last of these flags is on or off; nothing where none is given.
  std::optional<bool> flag(std::string_view names, std::string* spelt = nullptr) const {
    std::optional<bool> state;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      const auto parts = split(words_[i], '=');
      if (!is_among(parts.front(), names)) continue;
      const bool next_is_false = i + 1 < words_.size() && words_[i + 1] == "false";
      state = parts.size() > 1 ? !is_among(parts[1], "false 0") : !next_is_false;
      if (spelt != nullptr) *spelt = parts.front();
    }
    return state;
  }

  std::optional<Hazard> hazard_of_flags() const {
    struct Rule {
      std::string_view effect, flags, programs;
    };
    static constexpr std::array rules{
        Rule{fixes, "--fix --fix-only --autofix --write --apply --apply-unsafe --in-place", ""},
        Rule{fixes, "--updateSnapshot --update-snapshot --update-snapshots", ""},
        Rule{fixes, "-u --update", "jest vitest ava playwright test ncu npm-check-updates npm-check"},
        Rule{fixes, "-w", "prettier gofmt goimports shfmt"},
        Rule{fixes, "-i", "clang-format sed"},
        Rule{watches, "--watch --watchAll --watch-all --watch-path --looponfail", ""},
        Rule{watches, "-w", "tsc vue-tsc mocha vitest ava tap rollup webpack babel sass"},
        Rule{watches, "--ui", "vitest playwright"},
    };
    for (const auto& rule : rules) {
      if (!rule.programs.empty() && !is_among(program_, rule.programs)) continue;
      if (std::string spelt; flag(rule.flags, &spelt) == true) return Hazard{rule.effect, spelt};
    }
    return std::nullopt;
  }

  std::optional<Hazard> hazard_of_program() const {
    const auto action = concat(program_, '+', first_ + 1 < words_.size() ? words_[first_ + 1] : "");
    const auto is = [&](std::string_view list) { return is_among(program_, list) || is_among(action, list); };
    if (is("nodemon watchexec chokidar onchange ptw vitest+watch vitest+dev cypress+open ng+test")) {
      return Hazard{watches, program_};
    }
    if (is("semantic-release np gh-pages vercel git+push docker+push twine+upload kubectl+apply "
           "terraform+apply scp sftp aws+s3 gsutil gh+release helm+upgrade") &&
        !flag("--dry-run")) {
      return Hazard{ships, program_};
    }
    const auto is_remote = [](const std::string& word) {
      return !word.starts_with('-') && contains(word, ":");
    };
    if (program_ == "rsync" && std::ranges::any_of(words_, is_remote)) return Hazard{ships, program_};
    if (is("changeset+version lerna+version standard-version")) return Hazard{fixes, program_};
    if (is("lint-staged black isort rustfmt cargo+fmt go+fmt deno+fmt dprint+fmt ruff+format") &&
        !flag("--check --check-only --diff")) {
      return Hazard{fixes, program_};
    }
    return std::nullopt;
  }

  /// Subcommands, tasks and script files say what they do by name, as in `node scripts/deploy.js`.
  std::optional<Hazard> hazard_of_operands() const {
    if (is_among(program_, inspectors)) return std::nullopt;
    const bool runs_tasks = any_among(words_, script_runners) || is_among(program_, "turbo nx lerna just");
    for (std::size_t i = first_; i < words_.size(); ++i) {
      const auto& word = words_[i];
      // What follows `go test` or `node --test` selects tests.
      if (!runs_tasks && is_among(word, "test --test")) break;
      if (word.starts_with('-') || contains(word, " ") || is_option_value(i)) continue;
      if (contains(word, ".") && any_among(name_segments(word), "test tests spec")) continue;
      const auto effect = effect_of_name(base_name(word));
      // A migration is deployed to the tests' database, and `fix-imports.js` is a step of a build.
      if (i > 0 && words_[i - 1] == "migrate") continue;
      if (effect == fixes && contains(word, ".") && !runs_tasks &&
          !is_among(split(base_name(word), '.').front(), "fix autofix fix-lint lint-fix"))
        continue;
      if (!effect.empty() && !(effect == ships && flag("--dry-run"))) return Hazard{effect, word};
    }
    return std::nullopt;
  }

  Words words_;
  std::size_t first_ = 0;
  std::string program_;
};

/// Adds the scripts that `body` calls to `calls`.
std::optional<Hazard> inspect(const Scripts& scripts, std::string_view body, bool unwatched,
                              std::vector<Call>& calls) {
  for (auto& words : shell_commands(body)) {
    const Invocation command(std::move(words));
    if (command.only_prints()) continue;
    if (auto hazard = command.hazard(unwatched)) return hazard;
    for (const auto& callee : command.callees()) {
      if (scripts.contains(callee)) calls.push_back({callee, command.is_unwatched()});
      if (!contains(callee, "*")) continue;
      for (const auto& script : scripts) {
        if (name_matches(callee, script.first)) calls.push_back({script.first});
      }
    }
    if (!command.takes_commands()) continue;
    for (const auto& word : command.words()) {
      // Each level drops a layer of quotes, so the recursion ends.
      if (!contains(word, " ") || word.size() >= body.size()) continue;
      if (auto hazard = inspect(scripts, word, unwatched, calls)) return hazard;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> hazard_of(const Scripts& scripts, std::string_view name) {
  if (const auto effect = effect_of_name(name); !effect.empty()) return concat("its name says it ", effect);
  std::vector<Call> pending{{std::string(name)}};
  std::set<Call> seen;
  while (!pending.empty()) {
    const Call call = std::move(pending.back());
    pending.pop_back();
    const auto script = scripts.find(call.name);
    if (script == scripts.end() || !seen.insert(call).second) continue;
    const auto effect = effect_of_name(call.name);
    if (!effect.empty()) return concat("it ", effect, " (", call.name, ')');
    if (const auto hazard = inspect(scripts, script->second.body, call.unwatched, pending)) {
      const auto place = call.name == name ? "" : concat(" in ", call.name);
      return concat("it ", hazard->effect, " (", hazard->cause, place, ')');
    }
    for (const auto& companion : script->second.companions) pending.push_back({companion});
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

Words name_segments(std::string_view name) {
  const std::string lowered = lower_case(name);
  const auto segments = words_in(lowered, " \t:-_./=,+@\"'!");
  return {segments.begin(), segments.end()};
}

bool is_among(std::string_view word, std::string_view list) {
  if (word.empty() || contains(word, " ")) return false;
  for (auto at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const auto end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

bool any_among(const Words& words, std::string_view list) {
  return std::ranges::any_of(words, [&](const auto& word) { return is_among(word, list); });
}

}  // namespace tenon::project
