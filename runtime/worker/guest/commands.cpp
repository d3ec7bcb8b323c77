// Runs the programs of a manifest's "commands", one for each call.
#include "common/command_lines.hpp"
#include "tenon/entry.hpp"
#include "tenon/support/content.hpp"
#include "tenon/support/process.hpp"
#include "worker/guest/programs.hpp"

namespace tenon::runtime {
namespace {

constexpr std::size_t most_output_bytes = 16 << 20;

using Programs = std::map<std::string, std::string>;

Result<Launch> launch_of(const Json& command, const Programs& programs, const Json& input, const Call& call) {
  TENON_TRY(line, command_line(command, input));
  // A word of the author's that names one of the module's files, unlike the same word in the input.
  const auto is_own_file = [&](const std::string& word) {
    std::error_code absent;
    return word.starts_with("./") && word.size() > 2 && has(command["command"], Json(word)) &&
           std::filesystem::exists(call.instance().folder() / word, absent);
  };
  for (std::string& word : line) {
    if (is_own_file(word)) word = (call.instance().folder() / word).lexically_normal();
  }
  if (const auto found = programs.find(line.front()); found != programs.end()) line.front() = found->second;
  auto environment = current_environment();
  const Instance& instance = call.instance();
  environment.insert(environment.begin(), {concat("TENON_MODULE_FOLDER=", instance.folder().native()),
                                           concat("TENON_MODULE_STATE=", instance.state_folder().native()),
                                           concat("TENON_PROJECT_ROOT=", instance.root().native())});
  return Launch{.arguments = std::move(line), .environment = std::move(environment)};
}

Result<Reply> result_of(const Json& command, Finished ran, const Call& call) {
  if (ran.truncated) {
    return fail(Code::validation, concat("its program printed more than ", most_output_bytes >> 20, " MiB"),
                "Ask for less at once.");
  }
  if (ran.status != 0) {
    const bool ends_line = ran.out.empty() || ran.out.ends_with('\n');
    std::string said = as_utf8(concat(ran.out, ends_line ? "" : "\n", ran.err));
    if (trim(said).empty()) said = concat("The program ended with status ", ran.status, '.');
    return Reply{std::move(said), {}, static_cast<std::uint8_t>(ran.status)};
  }
  if (!ran.err.empty()) call.print_error(ran.err);
  if (text_of(command, "stdout") == "json") {
    auto value = parse_json(decode_text(std::move(ran.out)), "its program's output");
    if (!value) return fail(Code::internal, value.error().message, "Report this to the module's author.");
    return Reply{std::move(*value)};
  }
  if (image_media_type(ran.out)) return Content().picture(ran.out).reply();
  return Reply{as_utf8(std::move(ran.out))};
}

Result<Reply> run_command(const Json& command, const Programs& programs, const Json& input, Call& call) {
  TENON_TRY(launch, launch_of(command, programs, input, call));
  const auto source = text_of(command, "stdin");
  TENON_TRY(fed, source == "stream" ? call.read_all() : source == "json" ? dump(input) + '\n' : "");
  const Wakeup stop;
  const auto watch = call.on_cancel([&] { stop.raise(); });
  TENON_TRY(ran, run_process(std::move(launch),
                             {.input = fed, .output_limit = most_output_bytes, .cancel = &stop}));
  TENON_CHECK(call.proceed());
  return result_of(command, std::move(ran), call);
}

}  // namespace

const tenon_module& commands_table(Json commands, Programs programs) {
  static const auto define = [commands = std::move(commands),
                              programs = std::move(programs)](tenon::Module& module) {
    for (const Json& command : commands) {
      const auto run = [&](const Json& input, Call& call) {
        return run_command(command, programs, input, call);
      };
      module.verb(std::string(text_of(command, "name")), "", run).tool_name(tool_name_of_command(command));
    }
  };
  static constexpr tenon_module table{
      .size = sizeof(tenon_module),
      .create =
          [](const tenon_host* host, tenon_bytes setup, const tenon_sink* out) {
            return detail::Booted::create(std::cref(define), host, setup, out);
          },
      .invoke = detail::Booted::invoke,
      .destroy = detail::Booted::destroy};
  return table;
}

}  // namespace tenon::runtime
