// Testing a module with Catch2 2.13 or 3. For another framework, include tenon/testing/host.hpp alone.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "tenon/testing/host.hpp"

// With these, a failed assertion shows the value or the error.

template <>
struct Catch::StringMaker<tenon::Json> {
  static std::string convert(const tenon::Json& value) { return tenon::dump(value); }
};

template <>
struct Catch::StringMaker<tenon::Code> {
  static std::string convert(tenon::Code code) { return std::string(tenon::name_of(code)); }
};

template <class T>
struct Catch::StringMaker<tenon::Result<T>> {
  static std::string convert(const tenon::Result<T>& result) {
    if (!result) return tenon::concat(tenon::name_of(result.error().code), ": ", result.error().message);
    if constexpr (std::is_void_v<T>) {
      return "success";
    } else {
      return Catch::Detail::stringify(*result);
    }
  }
};
