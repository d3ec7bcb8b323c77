#include "kernel/boot/library.hpp"

#include <dlfcn.h>

#include <boost/dll/shared_library.hpp>

#include "tenon/request.hpp"

namespace tenon::runtime {
namespace {

constexpr const char* entry_symbol = "tenon_module_entry";

Result<> check_table(const tenon_module* table, const std::string& path) {
  const char* rebuild = "Rebuild the module with this Tenon's SDK.";
  if (table == nullptr || !TENON_HAS(table, tenon_module, abi_level)) {
    return fail(Code::unavailable, concat(entry_symbol, " in ", path, " returns no table"), rebuild);
  }
  if (table->abi_major != TENON_ABI_MAJOR || table->abi_level > TENON_ABI_LEVEL) {
    return fail(Code::unavailable,
                concat(path, " is built for ABI ", table->abi_major, '.', table->abi_level,
                       ", but this host has ABI ", TENON_ABI_MAJOR, '.', TENON_ABI_LEVEL),
                table->abi_major < TENON_ABI_MAJOR
                    ? rebuild
                    : "Upgrade Tenon, or rebuild the module with this Tenon's SDK.");
  }
  if (!TENON_HAS(table, tenon_module, get_extension) || table->describe == nullptr ||
      table->create == nullptr || table->invoke == nullptr) {
    return fail(Code::unavailable, concat("the table in ", path, " lacks describe, create or invoke"),
                "Fill in tenon_module and its size, as tenon/abi.h says.");
  }
  return {};
}

}  // namespace

Result<const tenon_module*> load_library(const std::string& path, bool binds_itself) {
  namespace mode = boost::dll::load_mode;
  // Unloading is never safe: thread_local and GNU unique symbols keep old code in use without saying so.
  const auto keep_loaded = static_cast<mode::type>(RTLD_NODELETE);
  boost::dll::shared_library library;
  boost::dll::fs::error_code fault;
  library.load(path, fault,
               (binds_itself ? mode::rtld_lazy : mode::rtld_now) | mode::rtld_local | keep_loaded);
  if (fault) {
    const char* said = ::dlerror();
    const std::string cause = said != nullptr ? said : fault.message();
    return fail(
        Code::unavailable, concat("cannot load its library: ", cause),
        contains(cause, "undefined symbol")
            ? "Link the module with the library that has this symbol; -z defs finds such gaps at build time."
            : "Install the libraries that it needs, or rebuild it on this system.");
  }
  if (!library.has(entry_symbol)) {
    return fail(Code::unavailable, concat(path, " does not export the symbol ", entry_symbol),
                "Define it with TENON_MODULE, and build with tenon_add_module().");
  }
  const tenon_module* table = library.get<const tenon_module*()>(entry_symbol)();
  TENON_CHECK(check_table(table, path));
  return table;
}

tenon_sink Captured::sink() {
  return {sizeof(tenon_sink), this, [](void* context, tenon_status status, const tenon_payload* payload) {
            auto& self = *static_cast<Captured*>(context);
            self.finished_ = true;
            self.status_ = status;
            if (payload != nullptr) self.json_ = detail::from_abi(payload->json);
          }};
}

std::optional<Error> Captured::error() const {
  if (status_ >= 0) return std::nullopt;
  Error error = error_from_json(parse_json(json_).value_or(Json()));
  if (error.hint.empty()) error.hint = "Report this to the module's author.";
  return error;
}

Result<std::string> Captured::take(std::string_view step) {
  if (!finished_) {
    return fail(Code::internal, concat("its ", step, " gave no answer"), "Finish the sink before returning.");
  }
  const auto own = error();
  if (!own) return std::move(json_);
  return fail(own->code, concat("its ", step, " failed: ", own->message), own->hint);
}

Result<std::string> describe_library(const tenon_module& table) {
  Captured captured;
  const tenon_sink sink = captured.sink();
  table.describe(&sink);
  return captured.take("describe");
}

}  // namespace tenon::runtime
