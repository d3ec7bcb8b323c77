#include <fstream>
#include <tenon/tenon.hpp>
#include <thread>

namespace {

using namespace tenon;

struct Greet {
  std::string name;
  std::optional<int> times;
  static constexpr auto fields = tenon::fields(field("name", &Greet::name, "Who to greet").positional(),
                                               field("times", &Greet::times).range(1, 3));
};

struct Greeting {
  std::string text;
  static constexpr auto fields = tenon::fields(field("text", &Greeting::text));
};

struct Wait {
  bool say = false;
  static constexpr auto fields = tenon::fields(field("say", &Wait::say));
};

Result<Greeting> greet(const Greet& input, Call& /*call*/) {
  if (input.name == "nobody") return fail(Code::conflict, "nobody cannot be greeted", "Name somebody.");
  if (input.name == "me") return fail_at("/name", "that is no name", "Name somebody.");
  return Greeting{concat("Hello, ", input.name, std::string(input.times.value_or(1), '!'))};
}

/// Until the file `go` is in the project.
Result<std::string> wait(const Wait& input, Call& call) {
  const auto root = call.instance().root();
  const std::ofstream waiting(root / "waiting");
  if (input.say) call.print("\xffwait");
  while (!std::filesystem::exists(root / "go") && !call.cancelled())
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  const std::ofstream ended(root / (call.cancelled() ? "cancelled" : "went"));
  TENON_CHECK(call.proceed());
  return "went";
}

}  // namespace

TENON_MODULE(module) {
  const auto text = [](const Greeting& greeting) { return greeting.text + '\n'; };
  module.verb("doors greet", "Greet someone", greet).audience(Audience::all).read_only().render(text);
  module.verb("doors staff", "Greet someone, for staff", greet).read_only();
  module.verb("doors agent", "Greet someone, for agents", greet).audience(Audience::agent).read_only();
  module.action("doors wait", "Wait for a file", wait).read_only();
}
