#include "precompiled.hpp"

template bool tenon::detail::scan_json(std::string_view, bool, tenon::detail::JsonBuilder&, const char*&);
template bool tenon::detail::read_quickly(std::string_view, std::size_t, tenon::Json&);
template bool tenon::detail::write_quickly(const tenon::Json&, std::string&);
