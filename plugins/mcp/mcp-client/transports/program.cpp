// A local server: a process that speaks one message a line.
#include <thread>

#include "common/environment.hpp"
#include "tenon/support/process.hpp"
#include "transports/transport.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_rubbish_lines = 1000;
constexpr std::size_t kept_error_bytes = 500;

/// The user's keys are not the server's business.
std::vector<std::string> environment_for(const ServerEntry& entry) {
  auto variables = entry.env;
  for (const char* name :
       {"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"}) {
    if (const char* value = std::getenv(name)) variables.emplace(name, value);
  }
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(concat(name, '=', value));
  return entries;
}

Result<std::string> program_of(const ServerEntry& entry, const std::string& root) {
  if (contains(entry.command, "/")) {
    std::string path = std::filesystem::path(entry.cwd) / entry.command;
    if (::access(path.c_str(), X_OK) != 0) return fail(system_error("start", path));
    return path;
  }
  const std::string path =
      entry.env.contains("PATH") ? entry.env.at("PATH") : environment_variable("PATH", "/usr/bin:/bin");
  if (auto found = find_program_outside(entry.command, path, root)) return std::move(*found);
  return fail(Code::not_found, concat("cannot start, as no program '", entry.command, "' is on PATH"),
              "Install it. For one within the project, give its path.");
}

class Program final : public Transport {
 public:
  Program(const Link& log, std::string name, Inbox& inbox)
      : log_(log), name_(std::move(name)), inbox_(inbox) {}

  Result<> start(const ServerEntry& entry, const std::string& keeper, const std::string& program) {
    TENON_TRY(in, make_pipe());
    TENON_TRY(out, make_pipe());
    TENON_TRY(err, make_pipe());
    TENON_TRY(life, make_pipe());
    Launch launch{{keeper, program},
                  environment_for(entry),
                  {in.reader.get(), out.writer.get(), err.writer.get(), life.reader.get()},
                  entry.cwd};
    launch.arguments.insert(launch.arguments.end(), entry.args.begin(), entry.args.end());
    if (::access(entry.cwd.c_str(), X_OK) != 0) return fail(system_error("start in", entry.cwd));
    TENON_TRY(process, Process::start(launch));
    process_ = std::move(process);
    input_ = std::move(in.writer);
    output_ = std::move(out.reader);
    errors_ = std::move(err.reader);
    lifeline_ = std::move(life.writer);
    ::fcntl(input_.get(), F_SETFL, O_NONBLOCK);
    reader_ = std::jthread([this] { run(); });
    return {};
  }

  ~Program() override { stop_.raise(); }

  /// It only queues, so a server that does not read blocks nobody.
  Result<Underway> send(Parcel parcel) override {
    queue(parcel.message);
    return nullptr;
  }

  std::string symptoms() override {
    const std::scoped_lock lock(mutex_);
    return concat(rubbish_.empty() ? "" : "; it printed what is no MCP message: ", rubbish_,
                  trim(last_errors_).empty() ? "" : "; its stderr ends: ", excerpt(last_errors_));
  }

 private:
  void queue(const Json& message) {
    const std::string line = dump(message) + '\n';
    const std::scoped_lock lock(mutex_);
    unsent_ += line;
    queued_.raise();
  }

  /// Whether more is left.
  bool write_some() {
    const std::scoped_lock lock(mutex_);
    queued_.clear();
    if (unsent_.empty()) return false;
    const auto count = ::write(input_.get(), unsent_.data(), unsent_.size());
    if (count > 0) unsent_.erase(0, static_cast<std::size_t>(count));
    if (count < 0 && errno != EAGAIN && errno != EINTR) unsent_.clear();
    return !unsent_.empty();
  }

  std::string_view read_some(Descriptor& pipe) {
    const auto count = ::read(pipe.get(), buffer_.data(), buffer_.size());
    if (count == 0 || (count < 0 && errno != EINTR)) pipe.close();
    return {buffer_.data(), static_cast<std::size_t>(std::max<ssize_t>(0, count))};
  }

  void take_errors() {
    const auto text = read_some(errors_);
    if (!text.empty()) log_.log_debug(name_, ": ", excerpt(text));
    const std::scoped_lock lock(mutex_);
    last_errors_ += text;
    last_errors_.erase(0, last_errors_.size() - std::min(last_errors_.size(), kept_error_bytes));
  }

  void take_output() {
    const auto bytes = read_some(output_);
    // Its call would wait in vain if such a message were skipped.
    if (line_bytes_ + std::min(bytes.find('\n'), bytes.size()) > max_json_bytes) {
      excess_ = " for a message of more than 64 MiB";
      return;
    }
    const auto last_end = bytes.rfind('\n');
    line_bytes_ =
        last_end == std::string_view::npos ? line_bytes_ + bytes.size() : bytes.size() - last_end - 1;
    lines_.feed(bytes);
    while (const auto line = lines_.next()) {
      Json json = parse_json(line->text).value_or(Json());
      auto message = rpc::read(json);
      rubbish_lines_ = message ? 0 : rubbish_lines_ + 1;
      if (!message) {
        note_rubbish(excerpt(line->text));
      } else if (const auto unattended = inbox_.deliver(std::move(*message))) {
        queue(unattended_response(*unattended));
      }
    }
    if (rubbish_lines_ >= most_rubbish_lines) excess_ = concat(" after ", most_rubbish_lines, " stray lines");
  }

  /// Many a working server prints a banner, so this alone is no failure.
  void note_rubbish(std::string text) {
    const std::scoped_lock lock(mutex_);
    if (rubbish_.empty())
      log_.log_warning("the MCP server '", name_, "' printed what is no MCP message: ", text);
    rubbish_ = std::move(text);
  }

  bool ends_within(std::chrono::milliseconds patience) const {
    std::array<pollfd, 1> watched{{{process_.descriptor(), POLLIN}}};
    return wait_for_any(watched, Deadline(patience));
  }

  void run() {
    bool stopped = false;
    for (bool ended = false; !ended && !stopped && output_ && excess_.empty();) {
      std::array<pollfd, 6> watched{{{output_.get(), POLLIN},
                                     {errors_.get(), POLLIN},
                                     {process_.descriptor(), POLLIN},
                                     {stop_.descriptor(), POLLIN},
                                     {queued_.descriptor(), POLLIN},
                                     {write_some() ? input_.get() : -1, POLLOUT}}};
      wait_for_any(watched);
      if (watched[0].revents != 0) take_output();
      if (watched[1].revents != 0) take_errors();
      ended = watched[2].revents != 0 && watched[0].revents == 0;
      stopped = watched[3].revents != 0;
    }
    write_some();
    input_.close();
    const bool by_itself = ends_within(300ms);
    process_.signal(SIGTERM);
    ends_within(1s);
    lifeline_.close();
    if (!ends_within(5s)) process_.signal(SIGKILL);
    const int status = process_.wait();
    if (pollfd left{errors_.get(), POLLIN}; ::poll(&left, 1, 0) > 0) take_errors();
    inbox_.fail_all(
        {Code::unavailable,
         concat(by_itself && excess_.empty() ? concat("exited with status ", status) : "was stopped", excess_,
                symptoms()),
         "Run its command by hand to see why, or correct its entry in mcpServers."});
  }

  Link log_;
  std::string name_;
  Inbox& inbox_;
  Wakeup stop_;
  Wakeup queued_;

  // The reader's own.
  Process process_;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  Descriptor lifeline_;  ///< See helpers/keeper.cpp.
  std::string buffer_ = std::string(65536, '\0');
  rpc::Lines lines_;
  std::size_t line_bytes_ = 0;
  std::size_t rubbish_lines_ = 0;
  std::string excess_;  ///< The limit that it has passed, in words.

  std::mutex mutex_;
  std::string unsent_;
  std::string rubbish_;
  std::string last_errors_;
  std::jthread reader_;
};

}  // namespace

Result<std::unique_ptr<Transport>> start_program(const Instance& instance, const std::string& name,
                                                 const ServerEntry& entry, Inbox& inbox) {
  TENON_TRY(path, program_of(entry, instance.root()));
  auto program = std::make_unique<Program>(Link(instance.abi(), 0), name, inbox);
  TENON_CHECK(program->start(entry, instance.folder() / "keeper", path));
  return program;
}

}  // namespace tenon::mcp
