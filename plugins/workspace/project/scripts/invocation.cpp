#include "scripts/invocation.hpp"

#include <utility>

#include "tenon/support/text.hpp"

namespace tenon::project {
namespace {

constexpr std::string_view shell_keywords = "if then else elif while until do ! { time exec";
/// Words that come before the program that matters.
constexpr std::string_view launchers =
    "npm pnpm yarn bun npx pnpx bunx dlx run run-script env cross-env dotenv sudo c8 nyc uv uvx poetry pdm "
    "pipenv python python3 node bundle php @php";

}  // namespace

Invocation::Invocation(Words words) : words_(std::move(words)) {
  const auto is_preamble = [&](std::size_t i) {
    const std::string& word = words_[i];
    return (word.starts_with('-') && word != "--test") || contains(word, "=") ||
           is_among(word, shell_keywords) || is_among(base_name(word), launchers) || is_option_value(i);
  };
  while (first_ + 1 < words_.size() && is_preamble(first_)) ++first_;
  program_ = base_name(words_[first_]);
  // As in `prettier@3` and `bin/jest.js`.
  program_.resize(std::min({program_.size(), program_.find('@', 1), program_.rfind(".js")}));
}

std::string_view Invocation::subcommand() const {
  return first_ + 1 < words_.size() ? std::string_view(words_[first_ + 1]) : "";
}

std::string Invocation::starter() const {
  const auto word = std::ranges::find_if(
      words_, [](const std::string& it) { return !contains(it, "=") && !is_among(it, shell_keywords); });
  if (word == words_.end()) return {};
  if (*word == "php" && contains(words_[first_], "vendor/bin/")) return words_[first_];
  const bool module = base_name(*word).starts_with("python") && words_.end() - word > 2 && word[1] == "-m";
  return module ? concat(*word, " -m ", word[2]) : *word;
}

bool Invocation::names(std::string_view programs) const {
  return any_among(words_, programs) || is_among(program_, programs);
}

bool Invocation::takes_commands() const {
  return names(
      "sh bash zsh eval concurrently conc cross-env-shell npm-run-all run-s run-p "
      "start-server-and-test -c");
}

bool Invocation::runs_scripts() const {
  return names(package_script_runners) || names("make gmake just composer") ||
         (program_ == "deno" && subcommand() == "task");
}

bool Invocation::is_unwatched() const {
  return any_among(words_, "--no-watch --no-watchAll --run") || flag("--watch --watchAll") == false;
}

std::optional<bool> Invocation::flag(std::string_view flags, std::string* spelt) const {
  std::optional<bool> state;
  for (std::size_t i = 0; i < words_.size(); ++i) {
    if (!words_[i].starts_with('-')) continue;
    const auto parts = split(words_[i], '=');
    if (!is_among(parts.front(), flags)) continue;
    const bool next_is_false = i + 1 < words_.size() && words_[i + 1] == "false";
    state = parts.size() > 1 ? !is_among(parts[1], "false 0") : !next_is_false;
    if (spelt != nullptr) *spelt = parts.front();
  }
  return state;
}

Words Invocation::values_of(std::string_view options) const {
  Words values;
  for (std::size_t i = 0; i < words_.size() && words_[i] != "--"; ++i) {
    const auto equals = words_[i].find('=');
    if (!is_among(std::string_view(words_[i]).substr(0, equals), options)) continue;
    if (equals != std::string::npos) {
      values.push_back(words_[i].substr(equals + 1));
    } else if (i + 1 < words_.size()) {
      values.push_back(words_[i + 1]);
    }
  }
  return values;
}

bool Invocation::is_option_value(std::size_t i) const {
  if (i == 0) return false;
  const std::string& option = words_[i - 1];
  return is_among(option,
                  "--filter -F --workspace workspace --scope --projects --prefix --cwd --dir "
                  "--directory -C --config") ||
         (option == "-w" && has(words_, "npm")) || (option == "-e" && has(words_, "dotenv"));
}

}  // namespace tenon::project
