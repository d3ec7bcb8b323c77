// The bodies of error.hpp.
#pragma once

#include <exception>
#include <new>

#include "tenon/error.hpp"
#include "tenon/support/text.hpp"

namespace tenon {

tl::unexpected<Error> fail(Error error) {
  return tl::unexpected<Error>(std::move(error));
}

tl::unexpected<Error> fail(Code code, std::string message, std::string hint) {
  return fail(Error{code, std::move(message), std::move(hint)});
}

tl::unexpected<Error> fail_at(std::string field, std::string message, std::string hint) {
  return fail(Error{Code::validation, std::move(message), std::move(hint),
                    ErrorDetail{std::string(invalid_value), std::move(field)}});
}

Error current_error() {
  Error error{Code::internal, "an unknown exception was thrown", "Report this to the module's author."};
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return {Code::unavailable, "the process ran out of memory", "Do less at once, or allow it more memory."};
  } catch (const std::exception& thrown) {
    error.message = concat("an exception was thrown: ", thrown.what());
  } catch (...) {
    return error;
  }
  return error;
}

}  // namespace tenon
