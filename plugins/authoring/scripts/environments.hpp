// The folders that hold scripts' dependencies. Modules with the same lock share one, and none can change it.
#pragma once

#include <map>

#include "interpreters.hpp"
#include "tenon/call.hpp"
#include "tenon/support/file.hpp"

namespace tenon::scripts {

/// A folder in which a package manager works. It is removed at the end.
class Workshop {
 public:
  static Result<std::unique_ptr<Workshop>> open(const Interpreter& interpreter, Call& call);
  ~Workshop();

  const std::filesystem::path& path() const { return path_; }
  Result<> write(const char* name, std::string_view content) const {
    return replace_file(path_ / name, content, {.durable = false});
  }
  /// In the sandbox, where it can reach the registries through the broker. `what` goes on from "cannot ".
  Result<> run(std::string_view what, std::vector<std::string> arguments,
               std::vector<std::string> readable = {}) const;

 private:
  Workshop(const Interpreter& interpreter, Call& call, std::filesystem::path path)
      : interpreter_(interpreter), call_(call), path_(std::move(path)) {}

  const Interpreter& interpreter_;
  Call& call_;
  std::filesystem::path path_;
};

/// Any thread may use it.
class Environments {
 public:
  /// The one for `lock`. Where there is none yet, `install` makes it as the workshop's subfolder "packages".
  Result<std::string> get(const Interpreter& interpreter, std::string_view lock, Call& call,
                          const std::function<Result<>(const Workshop&)>& install);

 private:
  std::mutex mutex_;
  /// Each has a shared lock, which keeps other hosts from removing the folder.
  std::map<std::string, Descriptor> in_use_;
};

}  // namespace tenon::scripts
