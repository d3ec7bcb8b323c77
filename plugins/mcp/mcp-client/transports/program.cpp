// A local server: a process that speaks one message a line.
#include <thread>

#include "tenon/support/process.hpp"
#include "transports/transport.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_rubbish_lines = 1000;
constexpr std::size_t kept_error_bytes = 500;

class Program final : public Transport {
 public:
  Program(const Link& log, std::string name, Inbox& inbox)
      : log_(log), name_(std::move(name)), inbox_(inbox) {}

  Result<> start(const Spawn& spawn) {
    TENON_TRY(in, make_pipe());
    TENON_TRY(out, make_pipe());
    TENON_TRY(err, make_pipe());
    TENON_TRY(child, spawn({std::move(in.reader), std::move(out.writer), std::move(err.writer)}));
    child_ = std::move(child);
    input_ = std::move(in.writer);
    output_ = std::move(out.reader);
    errors_ = std::move(err.reader);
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

  void run() {
    bool stopped = false;
    for (bool ended = false; !ended && !stopped && output_ && excess_.empty();) {
      std::array<pollfd, 6> watched{{{output_.get(), POLLIN},
                                     {errors_.get(), POLLIN},
                                     {child_->ended(), POLLIN},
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
    const bool by_itself = child_->ends_within(300ms);
    const std::string ending = child_->stop();
    if (pollfd left{errors_.get(), POLLIN}; ::poll(&left, 1, 0) > 0) take_errors();
    inbox_.fail_all({Code::unavailable,
                     concat(by_itself && excess_.empty() ? ending : "was stopped", excess_, symptoms()),
                     "Run its command by hand to see why, or correct its entry in mcpServers."});
  }

  Link log_;
  std::string name_;
  Inbox& inbox_;
  Wakeup stop_;
  Wakeup queued_;

  // The reader's own.
  std::unique_ptr<Child> child_;
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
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

Result<std::unique_ptr<Transport>> start_program(const Link& log, const std::string& name, const Spawn& spawn,
                                                 Inbox& inbox) {
  auto program = std::make_unique<Program>(log, name, inbox);
  TENON_CHECK(program->start(spawn));
  return program;
}

}  // namespace tenon::mcp
