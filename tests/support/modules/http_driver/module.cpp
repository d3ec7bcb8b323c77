#include <thread>

#include "tenon/contracts/http.hpp"
#include "tenon/support/process.hpp"
#include "tenon/tenon.hpp"

namespace {

using namespace tenon;

struct Errand {
  http::Request request;
  std::string body;
  std::string stop_at;
  std::uint32_t pause_ms = 0;
  static constexpr auto fields = tenon::fields(
      field("request", &Errand::request), field("body", &Errand::body).defaulted(),
      field("stopAt", &Errand::stop_at, "The receiver fails once it has seen this").defaulted(),
      field("pauseMs", &Errand::pause_ms, "How long the receiver takes over the head").defaulted());
};

struct Errands {
  std::vector<std::vector<Errand>> rounds;
  static constexpr auto fields =
      tenon::fields(field("rounds", &Errands::rounds, "Those of one round run at once"));
};

Json run_errand(const Errand& errand, const Call& call) {
  Json outcome{{"body", ""}};
  auto& body = outcome["body"].get_ref<std::string&>();
  const auto on_head = [&](const http::Head& head) -> Result<> {
    outcome["first"] = encode(head);
    std::this_thread::sleep_for(std::chrono::milliseconds(errand.pause_ms));
    return {};
  };
  const auto on_body = [&](std::string_view bytes) -> Result<> {
    body += bytes;
    if (errand.stop_at.empty() || !contains(body, errand.stop_at)) return {};
    return fail(Code::conflict, "seen enough");
  };
  const auto keep_body = [&](const http::Response& response) -> http::Head {
    body = response.body;
    return static_cast<const http::Head&>(response);
  };
  const auto head = errand.request.stream
                        ? http::stream(call, errand.request, {on_head, on_body}, errand.body)
                        : http::fetch(call, errand.request, errand.body).map(keep_body);
  outcome.update(head ? encode(*head) : Json{{"error", error_to_json(head.error())}});
  return outcome;
}

Result<std::vector<Json>> run_errands(const Errands& input, Call& call) {
  std::vector<Json> outcomes;
  for (const auto& round : input.rounds) {
    const auto first = outcomes.size();
    outcomes.resize(first + round.size());
    std::vector<std::jthread> threads(round.size());
    for (std::size_t i = 0; i < round.size(); ++i)
      threads[i] = std::jthread([&, i] { outcomes[first + i] = run_errand(round[i], call); });
  }
  return outcomes;
}

Result<http::Head> upload_input(const http::Request& request, Call& call) {
  TENON_TRY(response, http::upload(call, request, [&](std::span<char> buffer) { return call.read(buffer); }));
  return static_cast<const http::Head&>(response);
}

/// With the module's own sockets and environment.
Result<std::string> run_own_command(const Json& input, Call& /*call*/) {
  TENON_TRY(done,
            run_process({{"/bin/sh", "-c", std::string(text_of(input, "command"))}, current_environment()}));
  return done.out + done.err;
}

}  // namespace

TENON_MODULE(module) {
  module.verb("own-command", "Run a command in the module's process", run_own_command);
  module.verb("upload", "Send the standard input", upload_input);
  module.verb("errands", "Make HTTP requests", run_errands);
}
