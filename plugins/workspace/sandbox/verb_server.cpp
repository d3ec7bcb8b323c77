#include "verb_server.hpp"

#include <atomic>
#include <thread>

#include "frames.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/workspace.hpp"
#include "tenon/support/verb_paths.hpp"
#include "view/paths.hpp"

namespace tenon::sandbox {

/// One client. Whatever it sends is the agent's word, and may be anything.
class Connection {
 public:
  Connection(Descriptor socket, const Link& link, const CallOptions& options)
      : socket_(std::move(socket)), link_(link), options_(options), thread_([this] { serve(); }) {}

  int socket() const { return abandoned_ ? -1 : socket_.get(); }
  bool is_done() const { return done_; }

  void abandon() {
    abandoned_ = true;
    ::shutdown(socket_.get(), SHUT_RDWR);
    if (const tenon_call nested = nested_; nested != 0 && !done_) link_.cancel(nested);
  }

 private:
  static constexpr std::size_t largest_request = std::size_t{4} << 20;
  static constexpr std::size_t largest_piece = std::size_t{1} << 20;

  /// Bash's builtin sends one request after the other.
  void serve() {
    while (has_more()) serve_one();
    ::shutdown(socket_.get(), SHUT_RDWR);
    done_ = true;
  }

  bool has_more() {
    const std::scoped_lock lock(input_);
    input_closed_ = false;
    return !out_of_step_ && !abandoned_;
  }

  /// A read that waits can only be ended by taking no more from this client.
  void close_input() {
    const std::scoped_lock lock(input_);
    input_closed_ = true;
    if (!awaiting_) return;
    out_of_step_ = true;
    ::shutdown(socket_.get(), SHUT_RD);
  }

  void serve_one() {
    int status = 1;
    try {
      const auto reply = run_request();
      if (reply) status = reply->status;
      if (!reply) {
        const Error& error = reply.error();
        send(FrameType::errors, concat("error: ", error.message, '\n',
                                       error.hint.empty() ? "" : concat("hint: ", error.hint, '\n')));
        status = error.code == Code::validation ? 2 : 1;
      }
    } catch (const std::exception& thrown) {
      link_.log_error("cannot serve a verb: ", thrown.what());
    }
    send_frame(socket_.get(), FrameType::exit, std::string(1, static_cast<char>(status)));
  }

  Result<Reply> run_request() {
    const auto frame = receive_frame(socket_.get(), largest_request);
    auto words =
        frame && frame->type == FrameType::request ? unpack(frame->payload) : std::vector<std::string>();
    if (words.empty()) {
      out_of_step_ = true;
      return fail(Code::validation, "the request is malformed or larger than 4 MiB",
                  "Send large data on stdin.");
    }
    folder_ = std::move(words.front());
    words.erase(words.begin());
    if (!std::ranges::all_of(words, is_utf8)) {
      return fail(Code::validation, "an argument is not UTF-8", "Send such data on stdin.");
    }
    return link_.call({.kind = "service",
                       .name = std::string(host::command.name),
                       .input = encode(host::CommandLine{std::move(words)}),
                       .options = options_,
                       .on_event = [this](const Json& event, std::string_view bytes) { show(event, bytes); },
                       .on_start =
                           [this](tenon_call nested) {
                             nested_ = nested;
                             if (abandoned_) link_.cancel(nested);
                           },
                       .on_question = [this](const Json& question) { return answer(question); },
                       .read = [this](std::span<char> buffer) { return read_input(buffer); },
                       .close = [this] { close_input(); }});
  }

  void send(FrameType type, std::string_view payload) {
    const std::scoped_lock lock(sending_);
    for (std::size_t sent = 0; sent == 0 || sent < payload.size(); sent += largest_piece) {
      send_frame(socket_.get(), type, payload.substr(sent, largest_piece));
    }
  }

  void show(const Json& event, std::string_view bytes) {
    if (text_of(event, "type") == "stdout") send(FrameType::output, bytes);
    if (text_of(event, "type") == "stderr") send(FrameType::errors, bytes);
  }

  /// Nothing once the client's side has ended.
  Result<std::optional<std::string>> fetch(FrameType type, std::string_view wanted, std::string_view name,
                                           std::size_t limit) {
    const std::scoped_lock lock(fetching_);
    std::unique_lock input(input_);
    if (input_closed_) return std::nullopt;
    awaiting_ = true;
    input.unlock();
    send(type, wanted);
    auto frame = receive_frame(socket_.get(), limit);
    input.lock();
    awaiting_ = false;
    if (!frame) out_of_step_ = true;
    if (!frame) return std::nullopt;
    if (frame->type == FrameType::content) return std::move(frame->payload);
    return fail(system_error("read", name, static_cast<unsigned char>(frame->payload[0])));
  }

  Result<std::size_t> read_input(std::span<char> buffer) {
    const std::size_t most = std::min<std::size_t>(buffer.size(), 65536);
    TENON_TRY(piece, fetch(FrameType::want_input, std::to_string(most), "stdin", most));
    if (piece) return piece->copy(buffer.data(), most);
    // Input that was cut short must not pass for all of it.
    return fail(Code::cancelled, "the command that sent the input is gone");
  }

  std::optional<Result<Reply>> answer(const Json& question) {
    const std::string path(text_of(question, "path"));
    if (text_of(question, "type") == "readFile") return read_inside(path);
    if (text_of(question, "type") == "resolvePath") return resolve(question);
    return std::nullopt;
  }

  Result<Reply> read_inside(const std::string& path) {
    TENON_TRY(content, fetch(FrameType::want_file, path, path, default_read_limit));
    if (!content) return fail(Code::cancelled, "the command that named the file is gone");
    return Reply{Json::object(), std::move(*content)};
  }

  Result<Reply> resolve(const Json& question) const {
    if (!text_of(question, "path").starts_with('/') && !folder_.starts_with('/')) {
      return fail(Code::not_found, "the current folder no longer exists", "Change to one that does.");
    }
    return path_from(folder_, question);
  }

  Descriptor socket_;
  Link link_;
  const CallOptions& options_;
  std::string folder_;
  std::mutex sending_;
  std::mutex fetching_;
  /// Guards the next two.
  std::mutex input_;
  bool input_closed_ = false;
  bool awaiting_ = false;
  std::atomic<bool> out_of_step_ = false;
  std::atomic<tenon_call> nested_ = 0;
  std::atomic<bool> abandoned_ = false;
  std::atomic<bool> done_ = false;
  std::jthread thread_;
};

VerbServer::VerbServer(const Link& link, const CallOptions& options) : link_(link), options_(options) {}

VerbServer::~VerbServer() {
  for (Connection& connection : connections_) connection.abandon();
}

void VerbServer::admit(Descriptor client) {
  constexpr std::size_t most_at_once = 256;
  if (connections_.size() < most_at_once) {
    connections_.emplace_back(std::move(client), link_, options_);
  } else {
    refuse_client(client.get(), concat("more than ", most_at_once, " verbs run at once"),
                  "Run fewer at once.");
  }
}

void VerbServer::watch(std::vector<pollfd>& watched) const {
  // POLLHUP, which needs no asking, comes only when both directions are closed.
  for (const Connection& connection : connections_) watched.push_back({connection.socket(), 0});
}

void VerbServer::tend(std::span<const pollfd> polled) {
  auto connection = connections_.begin();
  for (const pollfd& entry : polled) {
    if (entry.revents != 0) connection->abandon();
    const bool over = connection->socket() < 0 && connection->is_done();
    connection = over ? connections_.erase(connection) : std::next(connection);
  }
}

}  // namespace tenon::sandbox
