#include "shell_memory.hpp"

#include "tenon/contracts/agent.hpp"
#include "tenon/support/file.hpp"

namespace tenon::sandbox {
namespace {

std::filesystem::path memories_folder(const Call& call) {
  return call.instance().state_folder() / "shells";
}

void forget_old_shells(const std::filesystem::path& folder) {
  const auto oldest = std::filesystem::file_time_type::clock::now() - std::chrono::days(30);
  std::error_code ended;
  std::error_code gone;
  for (std::filesystem::directory_iterator it(folder, ended), end; it != end; it.increment(ended)) {
    if (it->last_write_time(gone) < oldest) std::filesystem::remove(it->path(), gone);
  }
}

}  // namespace

std::string run_of(const Call& call) {
  const std::string id(text_of(member(call.info().context, agent::context_key), "id"));
  return id.find_first_of("/.") == std::string::npos ? id : "";
}

bool is_a_subagent(const Call& call) {
  return decode<std::uint32_t>(member(member(call.info().context, agent::context_key), "depth")).value_or(0) >
         0;
}

std::optional<ShellMemory> recall_shell(const Call& call) {
  const std::string run = run_of(call);
  if (run.empty()) return std::nullopt;
  forget_old_shells(memories_folder(call));
  const std::string kept = read_file(memories_folder(call) / run).value_or("");
  const auto middle = kept.find('\0');
  if (middle == std::string::npos) return std::nullopt;
  return ShellMemory{kept.substr(0, middle), kept.substr(middle + 1)};
}

Result<> remember_shell(const Call& call, const ShellMemory& memory) {
  const std::string run = run_of(call);
  if (run.empty()) return {};
  return replace_file(memories_folder(call) / run, concat(memory.folder, '\0', memory.state),
                      {.mode = 0600, .durable = false});
}

}  // namespace tenon::sandbox
