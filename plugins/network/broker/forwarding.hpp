// Passes HTTP requests on, one after the other, and puts secrets into those for their hosts.
#pragma once

#include "common/stand_ins.hpp"
#include "outbound.hpp"
#include "protocol/http.hpp"

namespace tenon::network {

/// Answers a request in the broker's own name.
void send_error(Stream& inner, const Error& error);

class Forwarder {
 public:
  /// For a client that uses the broker as its proxy. Each request names its own host.
  Forwarder(Client& client, Stream& inner) : client_(client), inner_(inner) {}
  /// Within a tunnel to one host.
  Forwarder(Client& client, Stream& inner, Outbound outer, secrets::Exchanger secrets)
      : client_(client),
        inner_(inner),
        outer_(std::move(outer)),
        secrets_(std::move(secrets)),
        tunnelled_(true) {}

  /// Until either side closes. It gives a CONNECT back to its caller.
  std::optional<Head> serve();

 private:
  Result<> aim(Head& request);
  Result<> check_host(const Head& request) const;
  /// Each gives whether the connection can take another request.
  Result<bool> exchange(MessageReader& reader, Head request);
  /// A server may answer while it still reads, and stop reading until its answer is taken.
  Result<bool> exchange_at_once(const std::function<Result<>()>& send, const Head& request);
  Result<bool> pass_response(const Head& request);
  Result<> pass_body(MessageReader& reader, const Head& head, Stream& from, Stream& to, bool masked);

  Client& client_;
  Stream& inner_;
  Outbound outer_;
  secrets::Exchanger secrets_;
  bool tunnelled_ = false;
  /// Whether an error can still be told as a response.
  bool may_answer_ = true;
};

}  // namespace tenon::network
