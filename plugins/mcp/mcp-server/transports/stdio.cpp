#include "transports/stdio.hpp"

#include <malloc.h>

#include <future>

#include "protocol/endpoint.hpp"
#include "protocol/message_text.hpp"
#include "transports/reader_handover.hpp"

namespace tenon::mcp {
namespace {

/// For a script that pipes requests in. A client that closes our input to stop us waits about as long.
constexpr std::chrono::seconds patience_after_input{3};

class StdioDoor {
 public:
  StdioDoor(Call& call, std::shared_ptr<const Rights> rights)
      : call_(call), rights_(std::move(rights)), endpoint_(call) {
    peer_->listener = std::make_shared<Listener>();
    peer_->listener->notify = [this](const std::string& method, Json params) {
      write(rpc::notification(method, std::move(params)));
    };
  }

  Result<> serve() {
    std::stop_source cancelled;
    const auto watch = call_.on_cancel([&] { cancelled.request_stop(); });
    auto ending = ended_.get_future();
    endpoint_.workers.post([this] { read_on(); });
    auto outcome = ending.get();
    endpoint_.workers.wait_until_idle(ThreadPool::Clock::now() + patience_after_input, cancelled.get_token());
    endpoint_.drop(*peer_);
    // A signal is how many clients say goodbye.
    return call_.cancelled() ? Result<>() : outcome;
  }

 private:
  using Respond = std::function<void(Json response)>;

  /// One worker reads at a time.
  void read_on() {
    while (true) {
      const auto count = call_.read(buffer_);
      const bool more = count.value_or(0) > 0;
      lines_.feed(more ? std::string_view(buffer_).substr(0, *count) : "\n");
      while (const auto line = lines_.next()) take_line(*line);
      auto own = std::exchange(work_, nullptr);
      if (own && more && endpoint_.workers.has_room()) {
        if (handover_.serve(own)) continue;
        return;
      }
      if (own) endpoint_.workers.post(std::move(own));
      if (!more) return ended_.set_value(count.map([](std::size_t /*none*/) {}));
    }
  }

  void write(const Json& message) const {
    if (!message.is_null()) call_.print(message_text(message) += '\n');
  }

  void take_line(const rpc::Lines::Line& line) {
    auto json = line.too_long ? fail(Code::validation, "a message is larger than 64 MiB")
                              : parse_json(line.text, "message");
    if (!json) return write(rpc::response({}, rpc::refuse(rpc::parse_error, json.error().message)));
    if (!json->is_array() || json->empty() || !takes_batches())
      return take_message(*json, [this](const Json& response) { write(response); });

    struct Batch {
      std::mutex mutex;
      std::size_t open = 0;
      Json responses;
    };
    const auto batch = std::make_shared<Batch>();
    batch->open = json->size();
    for (Json& item : *json) {
      take_message(item, [this, batch](Json response) {
        const std::scoped_lock lock(batch->mutex);
        if (!response.is_null()) batch->responses.push_back(std::move(response));
        if (--batch->open == 0) write(batch->responses);
      });
    }
  }

  /// One revision had them.
  bool takes_batches() const {
    const std::scoped_lock lock(peer_->mutex);
    return peer_->handshake.revision == "2025-03-26";
  }

  /// `respond` runs once, with null where there is nothing to say.
  void take_message(Json& json, const Respond& respond) {
    auto message = rpc::read(json);
    if (!message) return respond(rpc::response(rpc::id_in(json), tl::unexpected(message.error())));
    if (!message->is_request()) {
      Endpoint::take(*peer_, std::move(*message));
      return respond({});
    }
    const Outlet outlet{[this](const Json& sent) { write(sent); }, respond};
    auto work = endpoint_.take(std::make_shared<Exchange>(peer_, rights_, std::move(*message), outlet));
    if (auto earlier = std::exchange(work_, std::move(work))) endpoint_.workers.post(std::move(earlier));
  }

  Call& call_;
  std::shared_ptr<const Rights> rights_;
  std::shared_ptr<Peer> peer_ = std::make_shared<Peer>();
  std::string buffer_ = std::string(65536, '\0');
  rpc::Lines lines_;
  /// For the request that was read last.
  std::function<void()> work_;
  std::promise<Result<>> ended_;
  /// Its watcher posts only while a reader serves, and the endpoint outlasts every reader.
  ReaderHandover handover_{[this] { endpoint_.workers.post([this] { read_on(); }); }};
  Endpoint endpoint_;
};

}  // namespace

Result<> serve_stdio(Call& call, std::shared_ptr<const Rights> rights) {
  // One client keeps few threads busy, and the first heap is warm and on a huge page.
  ::mallopt(M_ARENA_MAX, 1);
  return StdioDoor(call, std::move(rights)).serve();
}

}  // namespace tenon::mcp
