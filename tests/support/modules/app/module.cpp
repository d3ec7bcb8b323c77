#include <tenon/contracts/db.hpp>
#include <tenon/contracts/storage.hpp>
#include <tenon/tenon.hpp>

namespace {

using namespace tenon;

/// Calls a "service" with its "input" and "bytes". With "end" it does so in a transaction.
Result<Json> use_service(const Json& order, Call& call) {
  Request request{"service", order["service"], order["input"], text_of(order, "bytes")};
  const auto end = text_of(order, "end");
  TENON_TRY(transaction, end.empty() ? db::Transaction() : call.use(db::begin));
  if (!end.empty()) request.input["transaction"] = transaction.handle;
  TENON_TRY(reply, call.call(std::move(request)));
  if (!end.empty()) TENON_CHECK(call.use(end == "commit" ? db::commit : db::roll_back, transaction));
  return std::move(reply.json);
}

/// Stores "head" and then the standard input, and prints what it gets back.
Result<> store_and_fetch(const Json& order, Call& call) {
  TENON_CHECK(storage::put(call, {{order["key"]}}, text_of(order, "head"),
                           [&](std::span<char> buffer) { return call.read(buffer); }));
  TENON_CHECK(storage::get(call, {{order["key"]}}, [&](std::string_view bytes) {
    call.print(bytes);
    return Result<>();
  }));
  return {};
}

}  // namespace

TENON_MODULE(module) {
  module.tool("use", "Call a service", use_service);
  module.verb("app store", "Store an object, and fetch it", store_and_fetch).output(Output::raw);
}
