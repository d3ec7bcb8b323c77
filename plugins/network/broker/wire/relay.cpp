#include "wire/relay.hpp"

namespace tenon::network {
namespace {

constexpr std::size_t copied_bytes = 64 << 10;
constexpr std::size_t spliced_bytes = 1 << 20;

/// One direction.
class Flow {
 public:
  /// Without a count it runs to the end of `from`, and passes that on.
  Flow(Stream& from, Stream& to, std::optional<std::uint64_t> count, const secrets::Exchanger* mask = nullptr)
      : from_(from), to_(to), left_(count.value_or(UINT64_MAX)), counted_(count.has_value()), mask_(mask) {
    const auto early = from.unread().substr(0, left_);
    left_ -= early.size();
    take(early);
    from.consume(early.size());
  }

  bool done() const { return done_; }

  /// Moves what can be moved at once, and gives what it waits for.
  Result<pollfd> advance() {
    // The other direction gets its turn too.
    for (int turns = 0; turns < 16 && !done_; ++turns) {
      const bool gives = in_pipe_ > 0 || sent_ < pending_.size();
      TENON_TRY(awaits, gives ? give() : gather());
      if (awaits != 0) return pollfd{(gives ? to_ : from_).descriptor(), awaits};
    }
    return pollfd{done_ ? -1 : to_.descriptor(), POLLOUT};
  }

 private:
  void take(std::string_view bytes) {
    sent_ = 0;
    pending_ = mask_ == nullptr ? std::string(bytes) : mask_->release(held_.append(bytes));
  }

  Result<Attempt> splice(int source, int target, std::size_t most, short events) {
    const auto count = ::splice(source, nullptr, target, nullptr, most, SPLICE_F_NONBLOCK);
    if (count >= 0) return Attempt{static_cast<std::size_t>(count)};
    return errno == EAGAIN || errno == EINTR ? Result<Attempt>({0, events})
                                             : fail(system_error("use", "the connection"));
  }

  Result<short> give() {
    TENON_TRY(tried, in_pipe_ > 0 ? splice(pipe_->reader.get(), to_.descriptor(), in_pipe_, POLLOUT)
                                  : to_.try_write(std::string_view(pending_).substr(sent_)));
    if (in_pipe_ > 0) {
      in_pipe_ -= tried.count;
    } else {
      sent_ += tried.count;
    }
    return tried.awaits;
  }

  Result<short> gather() {
    if (left_ == 0) {
      if (!counted_) to_.finish();
      done_ = true;
      return 0;
    }
    std::array<char, copied_bytes> buffer;
    TENON_TRY(tried,
              pipe_ ? splice(from_.descriptor(), pipe_->writer.get(), std::min(left_, spliced_bytes), POLLIN)
                    : from_.try_read(std::span(buffer).first(std::min(left_, copied_bytes))));
    if (tried.awaits != 0) return tried.awaits;
    if (tried.count == 0) return end();
    left_ -= tried.count;
    if (pipe_) {
      in_pipe_ = tried.count;
    } else {
      take({buffer.data(), tried.count});
      if (tried.count == copied_bytes) open_pipe();
    }
    return 0;
  }

  Result<short> end() {
    if (counted_) return fail(Code::unavailable, "the connection ended too early");
    left_ = sent_ = 0;
    pending_ = std::exchange(held_, {});
    return 0;
  }

  /// Only bulk gets one, since it takes two descriptors. The kernel then moves the bytes without copying
  /// them.
  void open_pipe() {
    if (mask_ != nullptr || from_.is_secure() || to_.is_secure()) return;
    auto made = make_pipe();
    // A small one, which is all that a user with many pipes gets, would be slower than copying.
    if (made && ::fcntl(made->writer.get(), F_SETPIPE_SZ, spliced_bytes) >= 0) pipe_ = std::move(*made);
  }

  Stream& from_;
  Stream& to_;
  std::uint64_t left_;
  bool counted_;
  const secrets::Exchanger* mask_;
  std::string held_;
  std::string pending_;
  std::size_t sent_ = 0;
  std::optional<Pipe> pipe_;
  std::size_t in_pipe_ = 0;
  bool done_ = false;
};

/// Once the sandbox is gone, only `first` is worth finishing.
Result<> run(Flow& first, Flow* second, const Wakeup& gone) {
  std::optional<Deadline> parting;
  while (true) {
    TENON_TRY(one, first.advance());
    const auto other = second != nullptr ? second->advance() : pollfd{-1};
    // A client that has closed cannot take an answer, and what it sent must arrive all the same.
    if (!other) second = nullptr;
    if (first.done() && (second == nullptr || second->done() || parting)) return {};
    if (!other && !parting) parting.emplace(parting_time);
    std::array<pollfd, 3> watched{
        {one, other.value_or(pollfd{-1}), {parting ? -1 : gone.descriptor(), POLLIN}}};
    if (!wait_for_any(watched, parting.value_or(Deadline())) || (parting && parting->passed()))
      return fail(Code::cancelled, "one side has ended");
    if (watched[2].revents != 0) parting.emplace(parting_time);
  }
}

}  // namespace

Result<> relay(Stream& from, Stream& to, std::uint64_t count) {
  Flow flow(from, to, count);
  return run(flow, nullptr, from.gone());
}

Result<> tunnel(Stream& inner, Stream& outer, const secrets::Exchanger* mask) {
  Flow out(inner, outer, std::nullopt);
  Flow in(outer, inner, std::nullopt, mask);
  return run(out, &in, inner.gone());
}

}  // namespace tenon::network
