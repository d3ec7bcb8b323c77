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
    auto reply = exchange(kind, name, encode(input), std::move(options));
    if constexpr (std::same_as<Output, Reply>) {
      return reply;
    } else if constexpr (std::is_void_v<Output>) {
      return reply ? Result<>() : fail(std::move(reply.error()));
    } else {
      if (!reply) return fail(std::move(reply.error()));
      Output value{};
      detail::Mismatch mismatch;
      if (detail::decode_into(reply->json, value, mismatch)) return value;
      return wrong_result(kind, name, mismatch);
    }
  }

  /// Calls and waits, with events, bytes, streamed input and questions.
  TENON_INLINE Result<Reply> call(Request request) const;

  /// Returns once the handler does, so a deferred call holds no thread. `done` runs once, on any thread.
  TENON_INLINE void start(Request request, std::function<void(Result<Reply>)> done) const;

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
  TENON_INLINE Result<Reply> exchange(std::string_view kind, std::string_view name, Json input,
                                      CallOptions&& options) const;
  TENON_INLINE static tl::unexpected<Error> wrong_result(std::string_view kind, std::string_view name,
                                                         const detail::Mismatch& mismatch);
  void log(std::uint32_t level, std::string_view text) const {
    host_->log(host_, level, detail::to_abi(text));
  }

  const tenon_host* host_;
  tenon_call id_;
};

}  // namespace tenon

#ifndef TENON_COMPILED_SDK
#include "tenon/impl/link.ipp"
#endif
