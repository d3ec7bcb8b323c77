#include "cli/builtin/contributions.hpp"
#include "common/marked_block.hpp"
#include "kernel/agents_md/gather.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

enum class Reader : std::uint8_t { agent, staff };
constexpr auto names_of(Reader /*any*/) {
  return std::array{"agent", "staff"};
}

struct AgentsMdInput {
  Reader audience = Reader::agent;
  Lane lane = Lane::both;
  bool coaching = false;
  std::optional<std::size_t> max_bytes;
  bool write = false;
  bool check = false;
  static constexpr auto fields = tenon::fields(
      field("audience", &AgentsMdInput::audience, "Whom it is for").defaulted(),
      field("lane", &AgentsMdInput::lane, "The lane of the run").defaulted(),
      field("coaching", &AgentsMdInput::coaching, "Leave out what is customer-facing"),
      field("maxBytes", &AgentsMdInput::max_bytes, "The size budget, in place of agentsMd.maxBytes")
          .range(256, 1 << 26),
      field("write", &AgentsMdInput::write, "Keep it as a marked block in the project's AGENTS.md"),
      field("check", &AgentsMdInput::check, "Fail if that block is missing or stale"));
};

Result<Json> keep_block(const Kernel& kernel, const std::string& content, bool write, Call& call) {
  const auto file = kernel.places.root / "AGENTS.md";
  std::error_code fault;
  if (std::filesystem::is_symlink(file, fault) &&
      !is_within(std::filesystem::canonical(file, fault), kernel.places.root)) {
    return fail(Code::forbidden, concat(file.native(), " links to no file inside the project"),
                "Replace the link with a file.");
  }
  auto old = read_file(file);
  if (!old && old.error().code == Code::not_found) old = "";
  TENON_CHECK(old);
  TENON_TRY(fresh, marked_block::with_block(*old, content, file.native()));
  const bool stale = fresh != *old;
  if (stale && !write) {
    return fail(Code::conflict,
                concat("the generated block in ", file.native(),
                       marked_block::without_block(*old) == *old ? " is missing" : " is stale"),
                "Run `tenon agents-md --write`.");
  }
  if (stale) TENON_CHECK(replace_file(file, fresh));
  call.attach(stale ? concat("Wrote ", file.native(), ".\n") : concat(file.native(), " is up to date.\n"));
  return Json{{"path", file.native()}, {"changed", stale}};
}

Result<Json> show_agents_md(const AgentsMdInput& input, Call& call) {
  if (input.write && input.check)
    return fail(Code::validation, "--write and --check exclude each other", "Give one of them.");
  Kernel& kernel = kernel_of(call);
  const bool as_block = input.write || input.check;
  const Caller reader{input.audience == Reader::staff ? Audience::staff : Audience::agent, input.lane,
                      !input.coaching};
  auto document = kernel.agents_md.generate(call, {reader, input.max_bytes, !as_block, !as_block});
  warn_of_broken_modules(kernel);
  if (as_block) return keep_block(kernel, document.text, input.write, call);
  if (!call.wants_text()) return encode(document);
  call.attach(std::move(document.text));
  return Json();
}

}  // namespace

void add_agents_md_verb(tenon::Module& module) {
  module.verb("agents-md", "Print the AGENTS.md that an agent gets", show_agents_md);
}

}  // namespace tenon::runtime
