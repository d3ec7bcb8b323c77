#include "precompiled.hpp"

template bool tenon::detail::scan_json(std::string_view, bool, tenon::detail::JsonBuilder&, const char*&);
