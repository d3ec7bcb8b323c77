// What a build with TENON_COMPILED_SDK compiles once. See linkage.hpp.
#pragma once

#include "tenon/impl/call.ipp"
#include "tenon/impl/codec.ipp"
#include "tenon/impl/declaration.ipp"
#include "tenon/impl/entry.ipp"
#include "tenon/impl/error.ipp"
#include "tenon/impl/handler.ipp"
#include "tenon/impl/instance.ipp"
#include "tenon/impl/json.ipp"
#include "tenon/impl/link.ipp"
#include "tenon/impl/module.ipp"
#include "tenon/impl/request.ipp"
#include "tenon/impl/text.ipp"

template class nlohmann::basic_json<>;
