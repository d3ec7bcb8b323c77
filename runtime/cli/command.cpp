#include "cli/command.hpp"

#include "cli/help.hpp"
#include "kernel/catalog/resolve.hpp"
#include "kernel/dispatch/rights.hpp"
#include "tenon/declaration.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::runtime {
namespace {

constexpr std::size_t most_verb_words = 8;

Words leading_words(Words words) {
  const auto end = std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); });
  return words.first(std::min(most_verb_words, static_cast<std::size_t>(end - words.begin())));
}

std::pair<const Entry*, Words> match_known_verb(const Registry& registry, Words words) {
  for (auto count = leading_words(words).size(); count > 0; --count) {
    if (const Entry* verb = registry.find("verb", join(words.first(count), " ")))
      return {verb, words.subspan(count)};
  }
  return {nullptr, words};
}

std::vector<const Entry*> verbs_in_group(const Verbs& known, const Viewer& viewer, const std::string& group) {
  known.catalog.check_libraries();
  auto verbs = known.registry.usable("verb", viewer);
  if (!group.empty())
    std::erase_if(verbs, [&](const Entry* verb) { return !verb->name.starts_with(group + ' '); });
  return verbs;
}

Error unknown_verb(const Verbs& known, const Viewer& viewer, Words typed) {
  if (const Module* module = module_named(known.catalog.by_name(), typed.front());
      module != nullptr && !module->usable() && !module->displaced) {
    return module->unavailable();
  }
  // Compares each verb, and each group of verbs, with as many typed words as it has.
  std::map<std::size_t, std::set<std::string_view>, std::greater<>> by_words;
  for (const Entry* verb : verbs_in_group(known, viewer, "")) {
    std::size_t end = 0;
    for (std::size_t count = 1; count <= typed.size() && end != std::string_view::npos; ++count) {
      end = verb->name.find(' ', end + 1);
      by_words[count].insert(verb->name.substr(0, end));
    }
  }
  Error error{Code::not_found, concat("no verb is named '", join(typed, " "), "'"),
              "`tenon --help` lists the verbs."};
  for (const auto& [count, names] : by_words) {
    const auto start = join(typed.first(count), " ");
    const auto best = nearest(start, names);
    if (best.empty()) continue;
    error.hint = best == start ? concat("`tenon ", best, " --help` lists its verbs.")
                               : concat("Did you mean 'tenon ", best, "'?");
    break;
  }
  return error;
}

/// For words that name no verb: the help of all verbs or of a group, or an error.
Result<Command> read_group(const Verbs& known, const Viewer& viewer, Words words, Globals& globals,
                           Style style) {
  const Words typed = leading_words(words);
  Words flags = words.subspan(typed.size());
  const auto taken = globals.take_all(flags);
  if (typed.empty()) TENON_CHECK(taken);
  if (typed.empty() && !flags.empty()) {
    std::vector<std::string_view> spelt;
    spelt.reserve(global_flags.size());
    for (const auto& global : global_flags) spelt.push_back(global.flag);
    return fail(Code::validation, concat("there is no global flag ", flags.front()),
                did_you_mean(flags.front(), spelt, "A verb's flags come after it. See `tenon --help`."));
  }
  const auto group = join(typed, " ");
  auto verbs = verbs_in_group(known, viewer, group);
  if (!typed.empty() && verbs.empty()) return fail(unknown_verb(known, viewer, typed));
  if (typed.empty() && !globals.help && viewer.caller.audience == Audience::staff)
    return Command{.text = welcome(std::move(verbs), style)};
  if (typed.empty() || globals.help) {
    return Command{
        .text = overview_help(std::move(verbs), group, viewer.caller.audience == Audience::staff, style)};
  }
  std::set<std::string_view> endings;
  for (const Entry* verb : verbs) endings.insert(verb->name.substr(group.size() + 1));
  return fail(Code::validation, concat("'", group, "' is a group of verbs"),
              concat("Add one of: ", join(endings, ", "), '.'));
}

/// Takes the global flags that stand between the words of a verb, as in `module --json list`.
std::vector<std::string> without_inner_globals(const Registry& registry, Words words, Globals& globals) {
  std::vector<std::string> kept(words.begin(), words.end());
  for (std::size_t count = 0; (count = leading_words(kept).size()) > 0 && count + 1 < kept.size();) {
    Words rest = Words(kept).subspan(count);
    Globals tried = globals;
    if (!tried.take_all(rest) || rest.empty() || rest.size() == kept.size() - count) break;
    const auto longer = concat(join(Words(kept).first(count), " "), ' ', rest.front(), ' ');
    const auto goes_on = [&](const Entry* verb) { return concat(verb->name, ' ').starts_with(longer); };
    if (std::ranges::none_of(registry.all("verb"), goes_on)) break;
    globals = std::move(tried);
    kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(count),
               kept.end() - static_cast<std::ptrdiff_t>(rest.size()));
  }
  return kept;
}

Result<std::string> read_standard_input(Console& console) {
  std::string content;
  std::array<char, 65536> buffer{};
  // One byte past the limit is enough for parse_json() to refuse it.
  while (content.size() <= max_json_bytes) {
    TENON_TRY(count, console.read(buffer));
    if (count == 0) break;
    content.append(buffer.data(), count);
  }
  return content;
}

Result<Json> gather_input(Command& command, Console& console) {
  Json input;
  if (const auto source = command.arguments.input) {
    const bool from_file = source->starts_with('@');
    TENON_TRY(text, from_file        ? console.read_file(source->substr(1))
                    : *source == "-" ? read_standard_input(console)
                                     : Result<std::string>(*source));
    TENON_TRY(given, parse_json(decode_text(std::move(text)), from_file ? source->substr(1) : "--input"));
    TENON_TRY(completed, complete_input(std::move(command.arguments), std::move(given)));
    input = std::move(completed);
  } else {
    input = std::move(command.arguments.values);
  }
  // Its paths are another machine's.
  if (command.verb->module->stands_in) return input;
  const bool write = !is_true(*command.descriptor, "readOnly");
  TENON_CHECK(resolve_paths(member(*command.descriptor, "inputSchema"), input,
                            [&](const std::string& path) { return console.resolve_path(path, write); }));
  return input;
}

void show_event(const Json& event, std::string_view bytes, Output output, bool json, Console& console) {
  const auto type = text_of(event, "type");
  if (type == "stdout" && (!json || output == Output::raw)) return console.write_out(bytes);
  if (type == "stdout" || type == "stderr") return console.write_error(bytes);
  if (json && output == Output::events) return console.write_out(dump(event) + '\n');
  if (const auto message = text_of(event, "message"); !message.empty())
    console.write_error(printable(message) + '\n');
}

}  // namespace

std::string version_text(bool json) {
  const auto abi = concat(TENON_ABI_MAJOR, '.', TENON_ABI_LEVEL);
  return json ? dump({{"version", TENON_VERSION}, {"abi", abi}}) + '\n'
              : concat("tenon " TENON_VERSION " (ABI ", abi, ")\n");
}

std::pair<const Entry*, Words> match_verb(const Verbs& known, Words words) {
  const auto match = match_known_verb(known.registry, words);
  const bool settled = match.first != nullptr && (leading_words(match.second).empty() ||
                                                  !lists(match.first->module->manifest().dynamic, "verb"));
  if (settled || !known.booter.boot_dynamic("verb")) return match;
  // The module has logged a failure.
  std::ignore = known.dispatcher.demand({join(leading_words(words), " ")}, nullptr, {});
  return match_known_verb(known.registry, words);
}

Result<Command> read_command(const Verbs& known, const Viewer& viewer, Words words, Globals& globals,
                             Style style) {
  if (!words.empty() && words.front() == "help") {
    globals.help = true;
    words = words.subspan(1);
  }
  const auto joined = without_inner_globals(known.registry, words, globals);
  words = joined;
  if (globals.version) return Command{.text = version_text(globals.json)};
  const auto [verb, rest] = match_verb(known, words);
  if (verb == nullptr || !viewer.is_offered(*verb)) return read_group(known, viewer, words, globals, style);
  if (!verb->module->usable()) return fail(verb->module->unavailable());
  TENON_CHECK(check_rights(*verb, viewer.caller, nullptr));
  TENON_TRY(route, known.dispatcher.route_of(*verb));
  if (globals.help || asks_for_help(route->descriptor, rest))
    return Command{.text = verb_help(route->descriptor, style)};
  TENON_TRY(arguments, parse_arguments(route->descriptor, rest, globals));
  if (globals.version) return read_command(known, viewer, {}, globals, style);
  return Command{verb, &route->descriptor, std::move(arguments)};
}

int run_command(const Link& link, Command command, bool json, Console& console) {
  if (command.verb == nullptr) {
    console.write_out(command.text);
    return 0;
  }
  auto input = gather_input(command, console);
  if (!input) return report_error(input.error(), json, console);
  const auto output = enum_named<Output>(text_of(*command.descriptor, "output")).value_or(Output::result);
  Request request{.kind = "verb",
                  .name = std::string(command.verb->name),
                  .input = std::move(*input),
                  .wants_text = !json};
  request.on_event = [&](const Json& event, std::string_view bytes) {
    show_event(event, bytes, output, json, console);
  };
  request.read = [&](std::span<char> buffer) { return console.read(buffer); };
  request.close = [&] { console.close_input(); };
  console.attend(request);

  const auto reply = link.call(std::move(request));
  if (!reply) return report_error(reply.error(), json, console);
  if (output == Output::result && json) {
    console.write_out(dump(reply->json, console.out_style.colour ? 2 : -1) + '\n');
  } else if (output == Output::result) {
    console.write_out(
        reply->bytes.empty()
            ? render_result(reply->json, member(*command.descriptor, "columns"), console.out_style)
            : reply->bytes);
  }
  return reply->status;
}

int report_error(const Error& error, bool json, Console& console) {
  if (json) {
    console.write_out(concat("{\"error\":", dump(error_to_json(error)), "}\n"));
  } else {
    console.write_error(render_error(error, console.error_style));
  }
  return error.code == Code::validation ? 2 : 1;
}

int report_usage_error(const Error& error, Words words, Console& console) {
  const bool json = has(Words(words.begin(), std::ranges::find(words, "--")), "--json");
  const int status = report_error(error, json, console);
  return error.code == Code::not_found ? 2 : status;
}

}  // namespace tenon::runtime
