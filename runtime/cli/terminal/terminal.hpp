// This process's standard streams.
#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>
#include <thread>

#include "cli/command.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {

/// There is one a process. From its construction on, descriptor 1 leads to stderr and only write_out()
/// reaches the real stdout, so nothing that a module prints can corrupt it.
class Terminal final : public Console {
 public:
  Terminal();

  void write_out(std::string_view bytes) override;
  void write_error(std::string_view bytes) override;
  Result<std::size_t> read(std::span<char> buffer) override;
  void close_input() override;
  Result<std::string> read_file(const std::string& path) override;
  Result<std::string> resolve_path(const std::string& path, bool write) override;
  void attend(Request& request) override;

  /// Relative paths start at `start`. With `interruptible`, the first SIGINT, SIGTERM or SIGHUP cancels
  /// the verb through `link`; the second ends the process.
  void connect(const Link& link, std::filesystem::path start, bool interruptible);
  /// Call it before the host behind the link goes.
  void disconnect();

  /// The exit status for a verb that ended with `status`. After a signal that cancelled it, the process
  /// dies of that signal instead, so that a calling script stops too.
  int conclude(int status);

 private:
  void end_if_unread() const;
  void cancel();
  std::optional<Result<Reply>> answer(const Json& question);
  /// Nothing at the end of the input.
  std::optional<std::string> prompt(std::string_view shown);
  /// Waits until stdin can be read. False once the input is closed or the verb is cancelled.
  bool wait_for_input() const;

  Descriptor out_;
  Descriptor closed_;  // An eventfd.
  std::filesystem::path start_;
  bool interruptible_ = false;
  std::atomic<int> out_fault_ = 0;
  std::atomic<std::uint64_t> writes_begun_ = 0;
  std::atomic<std::uint64_t> writes_ended_ = 0;
  std::mutex reading_;  // A prompt keeps the verb from reading its answer.
  /// Counts the holders of `reading_` that are done.
  std::atomic<std::uint64_t> turns_ = 0;

  std::recursive_mutex mutex_;  // Cancelling runs callbacks, which may write.
  std::optional<Link> link_;
  tenon_call call_ = 0;
};

}  // namespace tenon::runtime
