// What most of Tenon's own files include. The lint build goes without it, and so shows a missing include.
#pragma once

#include <atomic>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <future>
#include <ranges>
#include <set>
#include <tenon/tenon.hpp>
#include <thread>
#include <unordered_set>
#include <variant>
