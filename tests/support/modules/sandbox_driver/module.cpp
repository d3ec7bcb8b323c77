#include <thread>

#include "tenon/contracts/workspace.hpp"
#include "tenon/tenon.hpp"

namespace {

using namespace tenon;

struct Order {
  std::string kind;
  std::string name;
  Json input;
  std::string bytes;
  CallOptions options;
  static constexpr auto fields =
      tenon::fields(field("kind", &Order::kind), field("name", &Order::name), field("input", &Order::input),
                    field("bytes", &Order::bytes).defaulted(), field("options", &Order::options).defaulted());
};

Json carry_out(const Order& order, const Call& call) {
  const auto reply = call.call({order.kind, order.name, order.input, order.bytes, order.options});
  if (!reply) return {{"error", error_to_json(reply.error())}};
  return {{"result", reply->json}, {"bytes", reply->bytes}};
}

/// Each line of input is a list of orders, which run at once, and gets a line with their outcomes.
Result<> take_orders(const Nothing& /*input*/, Call& call) {
  std::string line;
  std::array<char, 4096> piece{};
  while (const auto size = call.read(piece).value_or(0)) {
    if (!line.append(piece.data(), size).ends_with('\n')) continue;
    TENON_TRY(orders, parse_json(std::exchange(line, {})).and_then(decode<std::vector<Order>>));
    std::vector<Json> outcomes(orders.size());
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < orders.size(); ++i)
      others.emplace_back([&, i] { outcomes[i] = carry_out(orders[i], call); });
    outcomes.at(0) = carry_out(orders.at(0), call);
    others.clear();
    call.print(dump(outcomes) + '\n');
  }
  return {};
}

Result<Json> in_own_session(const Json& input, Call& call) {
  TENON_TRY(opened, call.use(workspace::open));
  return call.call("tool", "shell", input, {.context = opened.context()});
}

}  // namespace

TENON_MODULE(module) {
  module.verb("orders", "Make the calls that stdin lists", take_orders).output(Output::raw);
  module.verb("own-session", "Call `shell` in a session that ends with this call", in_own_session);
  module
      .verb("again", "Call `shell`",
            [](const Json& input, Call& call) { return call.call("tool", "shell", input); })
      .audience(Audience::all);
  module
      .verb("copy", "Copy stdin",
            [](const Nothing&, Call& call) {
              return call.read_all().map([&](const std::string& bytes) { call.print(bytes); });
            })
      .audience(Audience::all)
      .output(Output::raw);
}
