// A Tenon host inside your own program. It keeps no global state, so a process may have several.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "tenon/link.hpp"

namespace tenon {

class Host;

namespace runtime {
struct Assembly;
struct Kernel;
Kernel& kernel_of(Host& host);
}  // namespace runtime

struct HostOptions {
  std::filesystem::path start = ".";
  /// Where Tenon is installed: the folder that holds lib/tenon/modules.
  std::filesystem::path prefix;
  std::optional<std::filesystem::path> config;
  std::string profile;
  /// A variable's value, or "". By default, the process's environment.
  std::function<std::string(const char* name)> environment;
};

class Host {
 public:
  /// Reads settings and manifests. No module boots until a call needs it.
  static Result<Host> open(HostOptions options);

  Host(Host&&) noexcept;
  Host& operator=(Host&&) = delete;
  /// Cancels open calls, and shuts the modules down in reverse order.
  ~Host();
  /// The same, but it leaves the host's memory to the end of the process, which frees it faster.
  void close_for_exit();

  /// Makes calls as `caller`, for as long as the host lives. With `typed`, each call is its own
  /// approval, as one typed at the command line is.
  Link as(const Caller& caller, bool typed = false);

 private:
  friend runtime::Kernel& runtime::kernel_of(Host& host);

  explicit Host(std::unique_ptr<runtime::Assembly> parts);

  std::unique_ptr<runtime::Assembly> parts_;
};

}  // namespace tenon
