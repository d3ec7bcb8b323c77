#include <string>
#include <tenon/tenon.hpp>

namespace {

// The schema, the flags and the help all come from this list.
struct Hello {
  std::string name;

  static constexpr auto fields =
      tenon::fields(tenon::field("name", &Hello::name, "Who to greet").positional());
};

tenon::Result<std::string> hello(const Hello& input, tenon::Call& /*call*/) {
  if (input.name.empty())
    return tenon::fail(tenon::Code::validation, "the name is empty", "Say who to greet.");
  return "Hello, " + input.name + "!";
}

}  // namespace

TENON_MODULE(module) {
  // A verb and a tool at once.
  module.action("module-name hello", "Greet someone", hello)
      .tool_name("module-name_hello")
      .audience(tenon::Audience::all)
      .read_only();

  // A section of AGENTS.md.
  module.fragment("module-name", 200, "Greet people with `tenon module-name hello`.");

  // What an agent is told when it may not write such a path.
  module.ro_hint(".agents/greetings/**", "Run `tenon module-name hello` instead.");
}
