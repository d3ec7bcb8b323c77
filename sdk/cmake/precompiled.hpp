// What tenon_add_module(PRECOMPILE) puts before each source file.
#pragma once

#include <tenon/tenon.hpp>

// The JSON parser is half of a small module's compile time. precompiled.cpp holds it.
extern template bool tenon::detail::scan_json(std::string_view, bool, tenon::detail::JsonBuilder&,
                                              const char*&);
extern template bool tenon::detail::read_quickly(std::string_view, std::size_t, tenon::Json&);
extern template bool tenon::detail::write_quickly(const tenon::Json&, std::string&);
