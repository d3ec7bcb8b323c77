// The bodies of error.hpp.
#pragma once

#include "tenon/error.hpp"

namespace tenon {

tl::unexpected<Error> fail(Error error) {
  return tl::unexpected<Error>(std::move(error));
}

tl::unexpected<Error> fail(Code code, std::string message, std::string hint) {
  return fail(Error{code, std::move(message), std::move(hint)});
}

}  // namespace tenon
