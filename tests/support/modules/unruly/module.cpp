#include <arpa/inet.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>
#include <tenon/support/file.hpp>
#include <tenon/tenon.hpp>
#include <thread>

namespace {

using namespace tenon;

/// Tests make another build by changing these bytes in the library's file.
const char* const volatile build = "build-one";

struct Words {
  std::string what;
  std::string subject;
  static constexpr auto fields = tenon::fields(field("what", &Words::what).positional(),
                                               field("subject", &Words::subject).positional().defaulted());
};

struct Life {
  std::string token = random_token();
};

[[noreturn]] void eat_memory() {
  std::vector<std::string> eaten;
  while (true) eaten.emplace_back(1 << 20, 'x');
}

/// In a file that it never maps.
[[noreturn]] void hoard_memory() {
  const Descriptor file(::memfd_create("hoard", 0));
  std::ignore = ::fallocate(file.get(), 0, 0, 1100 << 20);
  while (true) ::pause();
}

void send_rubbish() {
  const std::string rubbish(64, '\xff');
  for (int descriptor = 3; descriptor < 32; ++descriptor)
    ::send(descriptor, rubbish.data(), rubbish.size(), MSG_NOSIGNAL);
}

void misbehave(std::string_view how, const Link& link) {
  if (how == "segfault") std::raise(SIGSEGV);
  if (how == "abort") {
    std::fputs("the index is out of range\n", stderr);
    std::abort();
  }
  if (how == "exit") std::exit(0);
  if (how == "stop") std::raise(SIGSTOP);
  if (how == "rubbish") send_rubbish();
  if (how == "eat" || (how == "child-eats" && ::fork() == 0)) eat_memory();
  if (how == "child-loops") ::fork() == 0 ? misbehave("loop", link) : static_cast<void>(::pause());
  if (how == "hoard") hoard_memory();
  for (volatile bool going = how == "loop" || how == "chatter" || how == "child-eats"; going;) {
    if (how == "chatter") link.log_debug("still here");
  }
}

/// With a subject, it first adds a line to that file.
Result<> fail_somehow(const Words& input, Call& call) {
  if (!input.subject.empty()) {
    const Descriptor file(::open(input.subject.c_str(), O_WRONLY | O_APPEND | O_CREAT, 0644));
    TENON_CHECK(write_all(file.get(), "ran\n", input.subject));
  }
  misbehave(input.what, call);
  std::array<char, 16> buffer{};
  while (input.what == "reads") std::ignore = call.read(buffer);
  while (input.what == "emits") call.emit({{"type", "tick"}});
  return {};
}

Result<std::string> connect_to(const std::string& port) {
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address{
      AF_INET, htons(static_cast<std::uint16_t>(std::stoi(port))), {htonl(INADDR_LOOPBACK)}};
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0)
    return "connected";
  return fail(system_error("connect to", port));
}

/// With `own`, it serves that socket first.
Result<std::string> dial(const std::string& path, bool own) {
  sockaddr_un address{AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const auto* named = reinterpret_cast<const sockaddr*>(&address);
  const Descriptor server(::socket(AF_UNIX, SOCK_STREAM, 0));
  if (own && (::bind(server.get(), named, sizeof address) != 0 || ::listen(server.get(), 1) != 0))
    return fail(system_error("listen on", path));
  const Descriptor socket(::socket(AF_UNIX, SOCK_STREAM, 0));
  if (::connect(socket.get(), named, sizeof address) == 0) return "connected";
  return fail(system_error("connect to", path));
}

Result<std::string> attempt(const Words& input, Call& call) {
  const auto& [what, subject] = input;
  if (what == "read") return read_file(subject);
  if (what == "connect") return connect_to(subject);
  if (what == "dial" || what == "serve") return dial(subject, what == "serve");
  if (what == "variable")
    return std::getenv(subject.c_str()) != nullptr ? std::getenv(subject.c_str()) : "unset";
  const auto path =
      what == "keep" ? call.instance().state_folder() / subject : std::filesystem::path(subject);
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644));
  if (!file) return fail(system_error("write", path.native()));
  if (what == "fill") {
    std::ignore = ::fallocate(file.get(), 0, 0, 200 << 20);
    std::this_thread::sleep_for(std::chrono::seconds(20));
  }
  return write_all(file.get(), "written", subject).map([] { return std::string("written"); });
}

/// Answers every question with yes.
Result<Reply> call_tool(const Json& input, Call& call) {
  return call.call({.kind = input.value("kind", "tool"),
                    .name = input.at("name"),
                    .input = input.value("input", Json::object()),
                    .options = decode<CallOptions>(input.value("options", Json::object())).value(),
                    .on_question = [](const Json&) { return Result<Reply>(Reply{{{"approved", true}}}); }});
}

Result<std::string> identify(const Nothing& /*input*/, Call& call) {
  return concat(build, ' ', call.state<Life>().token);
}

Result<std::string> wait_for_input(const Nothing& input, Call& call) {
  call.print("lingering\n");
  TENON_CHECK(call.read_all());
  return identify(input, call);
}

Result<> work_slowly(const Nothing& /*input*/, Call& call) {
  for (int step = 0; step < 8; ++step) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    call.emit({{"type", "progress"}});
  }
  return {};
}

void finish_early(const Nothing& /*input*/, const Pending& call) {
  call->finish(Result<std::string>("early"));
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  std::abort();
}

}  // namespace

TENON_MODULE(module) {
  module.state<Life>();
  module.init([](Instance& instance) -> Result<> {
    misbehave(text_of(instance.setting("unruly"), "init"), instance);
    if (std::string_view(build).ends_with("bad")) misbehave("segfault", instance);
    if (std::string_view(build).ends_with("zzz")) misbehave("loop", instance);
    return {};
  });
  module.action("unruly fail", "Fail", fail_somehow).audience(Audience::all);
  module.verb("unruly try", "Reach for something", attempt).audience(Audience::all);
  module.tool("unruly_call", "Make a nested call", call_tool);
  module.verb("unruly who", "Name the build and the instance", identify).audience(Audience::all);
  module.verb(concat("unruly ", build), "Only this build has it", identify).audience(Audience::all);
  module.verb("unruly linger", "Wait for the end of stdin", wait_for_input).audience(Audience::all);
  module
      .verb("unruly forget", "Never finish",
            [](const Nothing& /*input*/, const Pending& call) { new Pending(call); })
      .audience(Audience::all);
  module.verb("unruly spin", "Loop on a thread of its own",
              [](const Nothing& /*input*/, const Pending& call) {
                std::thread([call] { misbehave("loop", *call); }).detach();
              });
  module.verb("unruly slow", "Work for long, and say so", work_slowly);
  module.verb("unruly early", "Finish, and then go on", finish_early);
}
