// The bodies of link.hpp.
#pragma once

#include "tenon/impl/request.ipp"
#include "tenon/link.hpp"

namespace tenon {

Result<Reply> Link::call(Request request) const {
  Result<Reply> outcome = fail(Code::internal, "no result");
  detail::Outgoing::send(host_, host_->call, id_, std::move(request),
                         [&](Result<Reply> given) { outcome = std::move(given); });
  return outcome;
}

void Link::start(Request request, std::function<void(Result<Reply>)> done) const {
  detail::Outgoing::send(host_, host_->start, id_, std::move(request), std::move(done));
}

Result<Reply> Link::exchange(std::string_view kind, std::string_view name, Json input,
                             CallOptions&& options) const {
  return call(Request{.kind = std::string(kind),
                      .name = std::string(name),
                      .input = std::move(input),
                      .options = std::move(options)});
}

tl::unexpected<Error> Link::wrong_result(std::string_view kind, std::string_view name,
                                         const detail::Mismatch& mismatch) {
  return fail(Code::internal,
              concat(kind, " '", name, "' gave a wrong result: ", mismatch.failure().value().message),
              "Check that the two modules' versions fit together.");
}

}  // namespace tenon
