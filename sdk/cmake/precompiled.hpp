// What tenon_add_module(PRECOMPILE) puts before each source file.
#pragma once

#include <tenon/tenon.hpp>

// The JSON parser is half of a small module's compile time. precompiled.cpp holds it.
extern template bool tenon::detail::scan_json(std::string_view, bool, tenon::detail::JsonBuilder&,
                                              const char*&);
