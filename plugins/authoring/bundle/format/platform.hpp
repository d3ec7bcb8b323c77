// What a module is built for, such as linux-x86_64.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tenon::bundle {

/// The platform of a module that is only data.
inline constexpr std::string_view any_platform = "any";
inline constexpr std::size_t elf_header_size = 64;

/// From a library's first bytes. Nothing if it is no shared library.
std::optional<std::string> platform_of(std::string_view library);
std::string own_platform();

}  // namespace tenon::bundle
