// The tool `json_query`, and the verb `json query`.
#include "tool.hpp"

#include "helpers/query.hpp"
#include "tenon/support/process.hpp"

namespace tenon::json_query {
namespace {

constexpr std::chrono::seconds most_time{10};

struct ToolInput {
  Json json;
  std::string query;
  static constexpr auto fields = tenon::fields(
      field("json", &ToolInput::json, "The value itself, and not its text"),
      field("query", &ToolInput::query, "Such as .items[] | select(.n > 1) | .name").not_empty());
};

struct VerbInput {
  std::string query;
  bool raw = false;
  bool compact = false;
  bool slurp = false;
  bool null_input = false;
  static constexpr auto fields = tenon::fields(
      field("query", &VerbInput::query, "A jq program").positional().not_empty(),
      field("raw", &VerbInput::raw, "Prints strings without quotes").short_flag('r'),
      field("compact", &VerbInput::compact, "Prints each result on one line").short_flag('c'),
      field("slurp", &VerbInput::slurp, "Takes all the values as one array").short_flag('s'),
      field("nullInput", &VerbInput::null_input, "Runs once on null, and leaves the values to `inputs`")
          .short_flag('n'));
};

struct Results {
  std::vector<Json> results;
  static constexpr auto fields =
      tenon::fields(field("results", &Results::results, "Each value that the query gives"));
};

/// `text` has any number of values.
Result<Results> run_query(const VerbInput& input, std::string_view text, Call& call) {
  if (contains(input.query, {"\0", 1}))
    return fail(Code::validation, "the query holds a NUL byte", "Write it as \\u0000.");
  const Wakeup cancelled;
  const auto watch = call.on_cancel([&] { cancelled.raise(); });
  const std::string given = concat(input.query, '\0', text, '\0');
  const auto letters = concat('-', input.slurp ? "s" : "", input.null_input ? "n" : "");
  TENON_TRY(done, run_process({.arguments = {call.instance().folder() / "query", letters}, .folder = "/"},
                              {given, most_time, most_output_bytes, &cancelled}));
  TENON_CHECK(call.proceed());
  if (done.truncated)
    return fail(Code::validation, "the query gives more than 16 MiB", "Narrow it, as with limit(n; ...).");
  if (done.timed_out)
    return fail(Code::timeout, "the query ran for more than ten seconds", "Look for a loop without an end.");
  const std::string cause(utf8_prefix(trim(done.err), 2000));
  if (done.status == input_failed)
    return fail(Code::validation, concat("jq cannot read the input: ", cause),
                "Give JSON values, one after the other.");
  if (done.status == query_failed) {
    return fail(Code::validation, concat(cause.starts_with("jq: ") ? "" : "jq: ", cause),
                contains(cause, "module not found") ? "A query can read no file."
                                                    : "Correct the query. It is jq's language.");
  }
  if (done.status != 0) {
    return fail(done.status > 128 ? Code::validation : Code::unavailable,
                concat("jq ended with status ", done.status, cause.empty() ? "" : ": ", cause),
                "Look for a recursion without an end.");
  }
  Results found;
  for (const auto line : split(done.out, '\n')) {
    if (line.empty()) continue;
    TENON_TRY(value, parse_json(line, "jq's result"));
    found.results.push_back(std::move(value));
  }
  return found;
}

Result<Results> query_value(const ToolInput& input, Call& call) {
  return run_query({input.query}, dump(input.json), call);
}

Result<Reply> query_stdin(const VerbInput& input, Call& call) {
  TENON_TRY(text, call.read_all().map(decode_text));
  if (contains(text, {"\0", 1}))
    return fail(Code::validation, "stdin holds a NUL byte", "Give JSON values, one after the other.");
  TENON_TRY(found, run_query(input, text, call));
  if (!call.wants_text()) return Reply{encode(found)};
  std::string shown;
  for (const Json& result : found.results)
    shown += (input.raw && result.is_string() ? result.get<std::string>()
              : input.compact                 ? dump(result)
                                              : dump(result, 2)) +
             '\n';
  return Reply{{}, std::move(shown)};
}

}  // namespace

void add_tool(Module& module) {
  module.tool("json_query", "Run a jq program on a JSON value", query_value).read_only();
  module.verb("json query", "Run a jq program on each JSON value on stdin", query_stdin)
      .audience(Audience::all)
      .read_only();
}

}  // namespace tenon::json_query
