// The Agent Client Protocol's lines on a verb's stdin and stdout.
#pragma once

#include <future>
#include <mutex>

#include "common/json_rpc.hpp"
#include "tenon/call.hpp"

namespace tenon::acp {

inline constexpr int resource_not_found = -32002;

inline tl::unexpected<rpc::Fault> as_fault(const Error& error) {
  const int code = error.code == Code::validation  ? rpc::invalid_params
                   : error.code == Code::not_found ? resource_not_found
                                                   : rpc::internal_error;
  return rpc::refuse(code, concat(error.message, error.hint.empty() ? "" : ". ", error.hint),
                     error_to_json(error));
}

/// Any thread may use it.
class Wire {
 public:
  explicit Wire(Call& call) : call_(call) {}

  void write(const Json& message) { write_line(dump(message)); }
  void write_line(std::string line) {
    const std::scoped_lock lock(mutex_);
    call_.print(line += '\n');
  }

  /// Gives each message and its text to `take`, until the input ends. It refuses what is no message.
  void read(const std::function<void(rpc::Message, const std::string&)>& take) {
    rpc::Lines lines;
    std::string buffer(64 << 10, '\0');
    for (bool more = true; more;) {
      const auto count = call_.read(buffer).value_or(0);
      more = count > 0;
      lines.feed(more ? std::string_view(buffer).substr(0, count) : "\n");
      while (const auto line = lines.next()) {
        auto json = parse_json(line->text, "message");
        const Json id = json ? rpc::id_in(*json) : Json();
        auto message = json ? rpc::read(*json)
                            : rpc::refuse(rpc::parse_error, line->too_long ? "a message is larger than 64 MiB"
                                                                           : json.error().message);
        if (message) {
          take(std::move(*message), line->text);
          continue;
        }
        Json refusal = rpc::response(id, tl::unexpected(message.error()));
        refusal["id"] = id;
        write(refusal);
      }
    }
  }

 private:
  Call& call_;
  std::mutex mutex_;
};

}  // namespace tenon::acp
