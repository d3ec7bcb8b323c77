// What a module can ask of its host: nested calls and the log.
#pragma once

#include <string_view>
#include <type_traits>
#include <utility>

#include "tenon/request.hpp"

namespace tenon {

/// A service's contract: its name and types. It lives in a header that both sides include.
template <class Input, class Output>
struct Service {
  std::string_view name;
  std::string_view description;
};

/// Makes calls beneath one call. It is two words, may be copied, and may be used from any thread.
class Link {
 public:
  Link(const tenon_host* host, tenon_call parent) : host_(host), id_(parent) {}

  /// Calls a service of a module that this one requires, or of the host.
  template <class Input, class Output>
  Result<Output> use(const Service<Input, Output>& service, const std::type_identity_t<Input>& input = {},
                     CallOptions options = {}) const {
    return call<Output>("service", service.name, input, std::move(options));
  }

  /// Calls any contribution and decodes its result. `Output` may be void, Json or Reply.
  template <class Output = Json, class Input = Nothing>
  Result<Output> call(std::string_view kind, std::string_view name, const Input& input = {},
                      CallOptions options = {}) const {
    Request request{.kind = std::string(kind), .name = std::string(name), .input = encode(input)};
    request.options = std::move(options);
    TENON_TRY(reply, call(std::move(request)));
    if constexpr (std::is_void_v<Output>) {
      return {};
    } else if constexpr (std::same_as<Output, Reply>) {
      return std::move(reply);
    } else {
      auto decoded = decode<Output>(std::move(reply.json));
      if (decoded) return decoded;
      return fail(Code::internal,
                  concat(kind, " '", name, "' gave a wrong result: ", decoded.error().message),
                  "Check that the two modules' versions fit together.");
    }
  }

  /// Calls and waits, with events, bytes, streamed input and questions.
  Result<Reply> call(Request request) const {
    Result<Reply> outcome = fail(Code::internal, "no result");
    detail::Outgoing::send(host_, host_->call, id_, std::move(request),
                           [&](Result<Reply> given) { outcome = std::move(given); });
    return outcome;
  }

  /// Returns once the handler does, so a deferred call holds no thread. `done` runs once, on any thread.
  void start(Request request, std::function<void(Result<Reply>)> done) const {
    detail::Outgoing::send(host_, host_->start, id_, std::move(request), std::move(done));
  }

  void cancel(tenon_call nested) const { host_->cancel(host_, nested); }

  template <class... Parts>
  void log_debug(const Parts&... parts) const {
    log(TENON_LOG_DEBUG, concat(parts...));
  }
  template <class... Parts>
  void log_info(const Parts&... parts) const {
    log(TENON_LOG_INFO, concat(parts...));
  }
  template <class... Parts>
  void log_warning(const Parts&... parts) const {
    log(TENON_LOG_WARNING, concat(parts...));
  }
  template <class... Parts>
  void log_error(const Parts&... parts) const {
    log(TENON_LOG_ERROR, concat(parts...));
  }

  const tenon_host* abi() const { return host_; }
  tenon_call id() const { return id_; }

 private:
  void log(std::uint32_t level, std::string_view text) const {
    host_->log(host_, level, detail::to_abi(text));
  }

  const tenon_host* host_;
  tenon_call id_;
};

}  // namespace tenon
