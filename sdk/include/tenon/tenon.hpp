// The C++ SDK. Start at module.hpp for what a module declares, and call.hpp for what a handler can do.
#pragma once

#include "tenon/entry.hpp"
