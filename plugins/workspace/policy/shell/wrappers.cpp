#include "shell/wrappers.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "tenon/support/glob.hpp"

namespace tenon::policy {
namespace {

/// A program that runs the command after its own options and operands.
struct Wrapper {
  std::string_view name;
  std::string_view valued_letters;  ///< Short options that take a value.
  std::string_view valued_names;    ///< The same for long options, separated by spaces.
  std::size_t operands = 0;
};

constexpr std::array wrappers{
    Wrapper{"builtin"},
    Wrapper{"busybox"},
    Wrapper{"chronic"},
    Wrapper{"chroot", "", "userspec groups", 1},
    Wrapper{"chrt", "TPD", "sched-runtime sched-period sched-deadline", 1},
    Wrapper{"command"},
    Wrapper{"doas", "uC"},
    Wrapper{"env", "uCSa", "unset chdir split-string argv0"},
    Wrapper{"exec", "a"},
    Wrapper{"fakeroot", "lisb", "lib faked fd-base"},
    Wrapper{"flock", "wEc", "wait timeout conflict-exit-code command", 1},
    Wrapper{"ionice", "cnpPu", "class classdata pid pgid uid"},
    Wrapper{"ltrace", "aAeFlnopsux", "output"},
    Wrapper{"nice", "n", "adjustment"},
    Wrapper{"nohup"},
    Wrapper{"npx", "pc", "package call"},
    Wrapper{"prlimit", "po", "pid output"},
    Wrapper{"runuser", "ugGsc", "user group supp-group shell command"},
    Wrapper{"script", "cEIOBTmo", "command echo log-in log-out log-io log-timing", 1},
    Wrapper{"setsid"},
    Wrapper{"stdbuf", "ioe", "input output error"},
    Wrapper{"strace", "abeEIoOpPsSuUX", "output"},
    Wrapper{"su", "gGsc", "group supp-group shell command", 1},
    Wrapper{"sudo", "CDghpRrTtUu", "close-from chdir group host prompt chroot role type other-user user"},
    Wrapper{"taskset", "", "", 1},
    Wrapper{"time", "fo", "format output"},
    Wrapper{"timeout", "ks", "kill-after signal", 1},
    Wrapper{"unbuffer"},
    Wrapper{"unshare", "RwSG", "root wd setuid setgid"},
    Wrapper{"valgrind"},
    Wrapper{"watch", "nq", "interval equexit"},
    Wrapper{"xargs", "adEILnPs", "arg-file delimiter max-args max-procs max-chars process-slot-var"},
};

struct Option {
  std::string name;  ///< "c", or "command" even where it was abbreviated.
  Word value;
};

bool is_option(const Word& word) {
  return word.prefix().starts_with('-');
}

Word rest_of(Word word, std::size_t dropped) {
  word.text.erase(0, dropped);
  if (!word.literal()) word.known -= std::min(word.known, dropped);
  return word;
}

/// Takes the option at `at`, as getopt_long would. Only one with a value is returned.
std::optional<Option> take_option(const Wrapper& wrapper, const Words& words, std::size_t& at) {
  const Word& word = words[at++];
  const auto next = [&] { return at < words.size() ? words[at++] : Word{}; };
  if (word.text.starts_with("--")) {
    const auto equals = word.text.find('=');
    const auto given = std::string_view(word.text).substr(0, equals).substr(2);
    for (const auto name : split(wrapper.valued_names, ' ')) {
      if (given.empty() || !name.starts_with(given)) continue;
      return Option{std::string(name), equals == std::string::npos ? next() : rest_of(word, equals + 1)};
    }
    return std::nullopt;
  }
  const auto letter = word.text.find_first_of(wrapper.valued_letters, 1);
  if (letter == std::string::npos) return std::nullopt;
  return Option{word.text.substr(letter, 1),
                letter + 1 == word.text.size() ? next() : rest_of(word, letter + 1)};
}

/// The words from `first` on as one text, as `eval` joins them.
Word joined(const Words& words, std::size_t first) {
  Word all;
  for (std::size_t i = first; i < words.size(); ++i) {
    all.text += words[i].text + ' ';
    all.form = std::max(all.form, words[i].form);
  }
  return all;
}

Words with_braces_expanded(const Words& words) {
  Words expanded;
  for (const Word& word : words) {
    const auto alternatives =
        word.form == Form::glob ? expand_braces(word.escaped) : std::vector<std::string>();
    if (alternatives.size() < 2) {
      expanded.push_back(word);
      continue;
    }
    for (const auto& alternative : alternatives) {
      Word one;
      for (std::size_t i = 0; i < alternative.size(); ++i)
        one.text += alternative[alternative[i] == '\\' ? ++i : i];
      if (!one.text.empty()) expanded.push_back(std::move(one));
    }
  }
  return expanded;
}

class Planner {
 public:
  /// Reading an `eval` within an `eval` again and again would take exponential time.
  explicit Planner(std::size_t size) : budget_(16 * size + 65536) {}

  void add_script(std::string_view text, std::size_t wrapper, std::size_t place) {
    Script script = parse_script(text);
    for (Hazard& hazard : script.hazards) plan_.hazards.push_back(std::move(hazard));
    for (Command& command : script.commands) add({std::move(command.words), wrapper, place}, command.input);
  }

  Plan take() { return std::move(plan_); }

 private:
  void add(Step step, const std::optional<Word>& input) {
    if (step.words.empty()) return;
    const Words words = step.words;
    const auto number = plan_.steps.size();
    plan_.steps.push_back(std::move(step));
    std::size_t cost = 0;
    for (const Word& word : words) cost += word.text.size() + 1;
    if (depth_ >= 32 || cost > budget_) return plan_.hazards.push_back({words[0].text, hazards::too_deep});
    budget_ -= cost;
    ++depth_;
    look_inside(words, number, input);
    --depth_;
  }

  void add_text(const Word& text, std::size_t wrapper, std::size_t place) {
    add_script(text.text, wrapper, place);
    if (!text.literal()) add({{Word::unknown()}, wrapper, place}, std::nullopt);
  }

  void look_inside(const Words& words, std::size_t number, const std::optional<Word>& input) {
    const auto has_braces = [](const Word& word) {
      return word.form == Form::glob && expand_braces(word.escaped).size() > 1;
    };
    if (std::ranges::any_of(words, has_braces)) add({with_braces_expanded(words), number, 0, true}, input);

    const auto name = program_name(words[0].text);
    const auto* wrapper = std::ranges::find(wrappers, name, &Wrapper::name);
    if (wrapper != wrappers.end()) {
      unwrap(*wrapper, words, number, input);
    } else if (has(std::array{"bash", "sh", "dash", "ash", "zsh", "ksh", "mksh", "fish"}, name)) {
      look_into_shell(words, number, input);
    } else if (name == "eval") {
      add_text(joined(words, words.size() > 1 && words[1].text == "--" ? 2 : 1), number, 1);
    } else if (name == "source" || name == ".") {
      add_script_file(words, 1, number, input);
    } else if (name == "find") {
      look_into_find(words, number);
    } else if (name.starts_with("git-")) {
      Words apart = words;
      apart[0] = Word::of(name.substr(4));
      apart.insert(apart.begin(), Word::of("git"));
      add({std::move(apart), number, 0, true}, input);
    } else {
      look_into_builtin(name, words, number);
    }
  }

  void unwrap(const Wrapper& wrapper, const Words& words, std::size_t number,
              const std::optional<Word>& input) {
    if (wrapper.name == "command" && words.size() > 1 && lower_case(words[1].text) == "-v") return;
    std::size_t at = 1;
    std::string replaced;
    for (std::size_t operands = wrapper.operands; at < words.size();) {
      if (is_option(words[at])) {
        const auto option = take_option(wrapper, words, at);
        if (!option) continue;
        if (wrapper.name == "xargs" && option->name == "I") replaced = option->value.text;
        if (wrapper.name == "env" && (option->name == "S" || option->name == "split-string")) {
          const Words rest(words.begin() + static_cast<std::ptrdiff_t>(at), words.end());
          return add_text({concat("env ", option->value.text, ' ', spelling(rest)), "", option->value.form},
                          number, at - 1);
        }
        if (has(std::array{"c", "command", "call"}, option->name) && wrapper.name != "ionice") {
          add_text(option->value, number, at - 1);
        }
      } else if ((wrapper.name == "env" || wrapper.name == "sudo") && contains(words[at].prefix(), "=")) {
        plan_.hazards.push_back({words[at++].text, hazards::variable});
      } else if (operands > 0 && words[at].form != Form::split) {
        --operands;
        ++at;
      } else {
        break;
      }
    }
    if (at == words.size()) return;
    if (wrapper.name == "watch") return add_text(joined(words, at), number, at);
    Words inner(words.begin() + static_cast<std::ptrdiff_t>(at), words.end());
    if (wrapper.name == "xargs") {
      mark_replaced(inner, replaced.empty() ? "{}" : replaced);
      inner.push_back(Word::unknown());
    }
    add({std::move(inner), number, at}, input);
  }

  static void mark_replaced(Words& words, std::string_view placeholder) {
    for (Word& word : words) {
      const auto place = word.text.find(placeholder);
      if (place == std::string::npos) continue;
      word.form = std::max(word.form, Form::expanded);
      word.known = std::min(word.known, place);
    }
  }

  void look_into_shell(const Words& words, std::size_t number, const std::optional<Word>& input) {
    bool from_argument = false;
    bool from_input = false;
    std::size_t at = 1;
    for (; at < words.size() && (is_option(words[at]) || words[at].prefix().starts_with('+')); ++at) {
      const std::string& option = words[at].text;
      if (option == "--version" || option == "--help") return;
      if (option.starts_with("--")) {
        at += option == "--rcfile" || option == "--init-file" ? 1 : 0;
        continue;
      }
      from_argument |= contains(option, "c");
      from_input |= contains(option, "s");
      at += std::ranges::count(option, 'o') + std::ranges::count(option, 'O');
    }
    if (from_argument && at < words.size()) return add_text(words[at], number, at);
    add_script_file(words, from_input ? words.size() : at, number, input);
  }

  void add_script_file(const Words& words, std::size_t at, std::size_t number,
                       const std::optional<Word>& input) {
    if (at >= words.size() || !words[at].literal() || words[at].text.starts_with("/dev/")) {
      return add_text(input.value_or(Word::unknown()), number, words.size());
    }
    add({{words.begin() + static_cast<std::ptrdiff_t>(at), words.end()}, number, at, true}, input);
  }

  void look_into_find(const Words& words, std::size_t number) {
    for (std::size_t at = 1; at < words.size();) {
      if (!has(std::array{"-exec", "-execdir", "-ok", "-okdir"}, words[at++].text)) continue;
      const auto first = at;
      Words inner;
      while (at < words.size() && words[at].text != ";" &&
             (words[at].text != "+" || words[at - 1].text != "{}")) {
        inner.push_back(words[at++]);
      }
      mark_replaced(inner, "{}");
      add({std::move(inner), number, first}, std::nullopt);
    }
  }

  void look_into_builtin(std::string_view name, const Words& words, std::size_t number) {
    const auto found = [&](std::string_view reason) { plan_.hazards.push_back({spelling(words), reason}); };
    // These take a variable's name, and bash evaluates the subscript in a name such as list[$(command)].
    const auto may_name_variable = [](const Word& word) {
      return word.literal() ? word.text.starts_with("-v")
                            : std::string_view("-v").starts_with(word.prefix().substr(0, 2));
    };
    const auto may_hold_subscript = [](const Word& word) {
      return !word.literal() || contains(word.text, "[");
    };
    if (name == "printf" && words.size() > 1 && may_name_variable(words[1])) {
      found(hazards::variable);
    } else if (name == "test" || name == "[") {
      for (std::size_t i = 1; i < words.size(); ++i) {
        const bool followed = i + 1 < words.size() && may_hold_subscript(words[i + 1]);
        if (words[i].form == Form::split || (may_name_variable(words[i]) && followed))
          return found(hazards::evaluation);
      }
    } else if (has(std::array{"declare", "typeset", "local", "readonly", "read", "unset", "wait"}, name)) {
      if (std::ranges::any_of(words, may_hold_subscript)) found(hazards::evaluation);
    } else if (name == "let") {
      found(hazards::evaluation);
    } else if (name == "trap" && words.size() > 2) {
      const std::size_t at = words[1].text == "--" ? 2 : 1;
      if (!is_option(words[at])) add_text(words[at], number, at);
    } else if (name == "alias") {
      for (std::size_t i = 1; i < words.size(); ++i) {
        const auto equals = words[i].text.find('=');
        if (equals != std::string::npos) add_text(rest_of(words[i], equals + 1), number, i);
      }
    }
  }

  Plan plan_;
  std::size_t budget_;
  int depth_ = 0;
};

}  // namespace

std::string_view program_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

Plan plan_of(std::string_view command_line) {
  Planner planner(command_line.size());
  planner.add_script(command_line, Step::none, 0);
  return planner.take();
}

}  // namespace tenon::policy
