// A program with a Tenon host inside. Without arguments it lists the tools that an agent may use in the
// current project. `embedding TOOL JSON` calls one, with an agent's rights.
#include <cstdio>
#include <span>
#include <tenon/contracts/host.hpp>
#include <tenon/host.hpp>

namespace {

tenon::Result<> list_tools(const tenon::Link& agent) {
  TENON_TRY(tools, agent.use(tenon::host::contributions, {"tool"}));
  for (const tenon::Json& tool : tools) std::puts(std::string(tenon::text_of(tool, "name")).c_str());
  return {};
}

tenon::Result<> call_tool(const tenon::Link& agent, const char* name, const char* input_text) {
  TENON_TRY(input, tenon::parse_json(input_text));
  TENON_TRY(result, agent.call("tool", name, input));
  std::puts(tenon::dump(result).c_str());
  return {};
}

tenon::Result<> run(std::span<char*> words) {
  TENON_TRY(host, tenon::Host::open({.prefix = TENON_PREFIX}));
  const tenon::Link agent = host.as({.audience = tenon::Audience::agent, .transport = "embedding"});
  if (words.size() == 1) return list_tools(agent);
  if (words.size() == 3) return call_tool(agent, words[1], words[2]);
  return tenon::fail(tenon::Code::validation, "wrong arguments", "Usage: embedding [TOOL JSON]");
}

}  // namespace

int main(int count, char** words) {
  const auto done = run({words, words + count});
  if (!done) std::fprintf(stderr, "%s\n%s\n", done.error().message.c_str(), done.error().hint.c_str());
  return done ? 0 : 1;
}
