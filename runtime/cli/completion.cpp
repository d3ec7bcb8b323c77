#include "cli/completion.hpp"

#include "cli/command.hpp"
#include "cli/help.hpp"
#include "schema/synopsis.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::runtime {
namespace {

constexpr std::string_view bash_script = R"sh(# In ~/.bashrc: source <(tenon completion bash)
_tenon() {
  local line words=("${COMP_WORDS[@]:1:COMP_CWORD}")
  COMPREPLY=()
  while IFS= read -r line; do
    printf -v line %q "${line%%$'\t'*}"
    COMPREPLY+=("$line")
  done < <("${COMP_WORDS[0]}" --complete "${words[@]}" 2>/dev/null)
}
complete -o default -F _tenon tenon
)sh";

constexpr std::string_view zsh_script = R"sh(#compdef tenon
# In ~/.zshrc, after compinit: source <(tenon completion zsh)
_tenon() {
  local line
  local -a candidates
  for line in ${(f)"$(${words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"}; do
    candidates+=("${${line%%$'\t'*}//:/\\:}:${line#*$'\t'}")
  done
  if (( ${#candidates} )); then _describe tenon candidates; else _files; fi
}
if [[ ${funcstack[1]} == _tenon ]]; then _tenon "$@"; else compdef _tenon tenon; fi
)sh";

constexpr std::string_view fish_script = R"sh(# In ~/.config/fish/config.fish: tenon completion fish | source
function __tenon_complete
    set -l words (commandline -opc)
    set -l partial (commandline -ct)
    $words[1] --complete $words[2..] "$partial" 2>/dev/null | string match -r '.+'
    or __fish_complete_path "$partial"
end
complete -c tenon -f -a '(__tenon_complete)'
)sh";

using Candidates = std::map<std::string, std::string>;

void add_choices(Candidates& candidates, const Verbs& known, const Caller& caller, const FlagSummary& flag) {
  const Shape value = flag.shape.is_only("array") ? flag.shape.items() : flag.shape;
  for (const Json& choice : value.keyword("enum"))
    candidates[choice.is_string() ? choice.get<std::string>() : dump(choice)];
  if (value.keyword("format") == Json("tool-name")) {
    for (const Entry* tool : known.registry.usable("tool", caller))
      candidates.emplace(tool->name, tool->contribution->summary);
  }
  if (value.keyword("format") == Json("module-name")) {
    for (const Module* module : known.catalog.by_name()) {
      if (!module->is_host()) candidates.emplace(module->name, module->manifest().description);
    }
  }
}

Candidates candidates_after(const Verbs& known, const Caller& caller, Words words, std::string_view partial) {
  Candidates candidates;
  const bool wants_flag = partial.starts_with('-');
  if (!words.empty() && words.front() == "help") words = words.subspan(1);
  const auto [verb, rest] = match_verb(known, words);
  const auto route = verb != nullptr && may_use(caller, *verb->contribution)
                         ? known.dispatcher.route_of(*verb).value_or(nullptr)
                         : nullptr;
  const auto flags = route != nullptr ? flags_of(route->descriptor) : std::vector<FlagSummary>();
  // bash splits --flag=value into three words.
  const Words before = !rest.empty() && rest.back() == "=" ? rest.first(rest.size() - 1) : rest;
  for (const auto& flag : flags) {
    if (before.empty() || flag.placeholder.empty() ||
        (before.back() != flag.flag && before.back() != flag.short_flag))
      continue;
    add_choices(candidates, known, caller, flag);
    return candidates;
  }
  for (const auto& flag : flags) {
    const Json& description = flag.shape.keyword("description");
    if (wants_flag) candidates[flag.flag] = description.is_string() ? description.get<std::string>() : "";
    if (!wants_flag && flag.positional && rest.empty() && &flag == &flags.front())
      add_choices(candidates, known, caller, flag);
  }
  for (const auto& global : global_flags) {
    if (wants_flag) candidates.emplace(global.flag, global.description);
  }
  const auto group = words.empty() ? "" : join(words, " ") + ' ';
  for (const Entry* entry : known.registry.usable("verb", caller)) {
    if (!entry->name.starts_with(group)) continue;
    const auto ending = entry->name.substr(group.size());
    auto& description = candidates[std::string(ending.substr(0, ending.find(' ')))];
    if (!contains(ending, " ")) description = entry->contribution->summary;
  }
  return candidates;
}

}  // namespace

std::string_view completion_script(Shell shell) {
  return std::array{bash_script, zsh_script, fish_script}.at(static_cast<std::size_t>(shell));
}

std::string complete_word(const Verbs& known, const Caller& caller, Words words, std::string_view partial) {
  if (partial == "=") partial = "";
  std::string lines;
  for (const auto& [candidate, description] : candidates_after(known, caller, words, partial)) {
    if (candidate.starts_with(partial))
      lines += printable(concat(headline(candidate), '\t', headline(description), '\n'));
  }
  return lines;
}

}  // namespace tenon::runtime
