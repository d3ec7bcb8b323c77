#include "contributions.hpp"
#include "shell_guard.hpp"
#include "tenon/contracts/workspace.hpp"

namespace tenon::policy {
namespace {

struct Subject {
  std::optional<std::string> command;
  std::optional<std::string> write;
  std::optional<std::string> read;
  std::optional<std::string> url;

  static constexpr auto fields =
      tenon::fields(field("command", &Subject::command, "A shell command line"),
                    field("write", &Subject::write, "A path to write").not_empty().path(),
                    field("read", &Subject::read, "A path to read").not_empty().path(),
                    field("url", &Subject::url, "A URL, to fetch or for a command to reach").not_empty());
};

struct Explanation {
  Decision decision = Decision::deny;
  std::string rule;
  std::string origin;
  std::string reason;
  std::string hint;
  std::vector<Part> parts;

  static constexpr auto fields = tenon::fields(
      field("decision", &Explanation::decision, "allow, ask or deny"), field("rule", &Explanation::rule),
      field("origin", &Explanation::origin, "Where the rule came from"),
      field("reason", &Explanation::reason), field("hint", &Explanation::hint),
      field("parts", &Explanation::parts, "Of a command line. For a URL, those who could reach it"));
};

Result<Explanation> explain_url(const std::string& url, const Call& call) {
  TENON_TRY(rules, call.use(host::contributions, {std::string(url_rule_kind)}));
  std::optional<Part> strictest;
  std::vector<Part> parts;
  for (const Json& rule : rules) {
    TENON_TRY(part, call.call<Part>(url_rule_kind, text_of(rule, "name"), Url{url},
                                    {.module = std::string(text_of(rule, "module"))}));
    const bool for_commands = is_true(rule, for_commands_mark);
    if (!for_commands && (!strictest || part.decision > strictest->decision)) strictest = part;
    part.command = for_commands ? "a command" : text_of(rule, "name");
    parts.push_back(std::move(part));
  }
  if (!strictest && !parts.empty()) strictest = parts.front();
  for (Part& part : parts) part.reason = concat("for ", part.command, ", ", part.reason);
  if (!strictest) return Explanation{Decision::deny, "none", "built in", "no module that fetches URLs is on"};
  return Explanation{strictest->decision, strictest->rule, strictest->origin, strictest->reason, "", parts};
}

Result<Explanation> explain(const Subject& subject, Call& call) {
  if ((subject.command ? 1 : 0) + (subject.write ? 1 : 0) + (subject.read ? 1 : 0) + (subject.url ? 1 : 0) !=
      1) {
    return fail(Code::validation, "policy explain takes one thing to explain",
                "Give one of --command, --write, --read and --url.");
  }
  if (subject.url) return explain_url(*subject.url, call);
  if (subject.command) {
    TENON_TRY(ruling, rule_on({*subject.command}, call));
    TENON_TRY(found, course_for({*subject.command}, call));
    const char* hint = found.by_effect ? "Unless sandbox.network is on, it starts unasked, and asks before "
                                         "its first change to your files."
                                       : "";
    return Explanation{ruling.decision, ruling.rule, ruling.origin, ruling.reason, hint, ruling.parts};
  }
  const bool write = subject.write.has_value();
  TENON_TRY(path, call.use(workspace::decide, {write ? *subject.write : *subject.read, write}));
  if (!path.allowed) return Explanation{Decision::deny, path.rule, path.origin, path.reason, path.hint};
  return Explanation{Decision::allow, path.rule, path.origin,
                     concat(path.path, " may be ", write ? "written" : "read")};
}

std::string explanation_text(const Explanation& it) {
  std::string text =
      concat(name_of(it.decision), ": ", it.reason, "\nRule: ", it.rule, " (", it.origin, ")\n");
  if (!it.hint.empty()) text += concat("Hint: ", it.hint, '\n');
  if (it.parts.size() < 2) return text;
  text += "Parts:\n";
  for (const Part& part : it.parts) text += concat("  ", name_of(part.decision), ": ", part.reason, '\n');
  return text;
}

}  // namespace

void add_explain_verb(Module& module) {
  module
      .verb("policy explain", "Tell which rule decides on a command, a path or a URL, and where it came from",
            explain)
      .audience(Audience::all)
      .read_only()
      .idempotent()
      .render(explanation_text);
}

}  // namespace tenon::policy
