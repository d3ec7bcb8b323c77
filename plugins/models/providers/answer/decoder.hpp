// From a response's bytes to an answer. This part is the same for every API: the framing, errors inside a
// 200, and the rule that a stream without its end is no answer.
#pragma once

#include "answer/faults.hpp"
#include "answer/mending.hpp"
#include "prompt/toolbox.hpp"
#include "tenon/support/sse.hpp"

namespace tenon::providers {

/// Gets text and reasoning as they arrive.
using OnDelta = std::function<void(PartType, std::string_view)>;

class Decoder {
 public:
  explicit Decoder(OnDelta on_delta);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// Takes server-sent events, one JSON document, or a JSON document a line.
  void feed(std::string_view bytes);
  bool failed() const { return answer_.failure.has_value(); }
  /// Whether the server has said that nothing follows, so that a broken connection loses nothing.
  bool closed() const { return closed_; }
  /// Whether the server wants its answer back, to go on with it.
  bool paused() const { return paused_; }
  bool from_ollama() const { return from_ollama_; }
  /// After the last bytes. Calls have the API's names, and may lack ids.
  Answer finish();

 protected:
  /// One event, or a whole response. `type` is its member of that name, or else the event's name.
  virtual void read(std::string_view type, const Json& event) = 0;
  /// Completes the parts. It runs once, unless the answer has failed.
  virtual void conclude() {}

  std::vector<Part>& parts() { return answer_.message.parts; }
  Usage& usage() { return answer_.usage; }
  void show(PartType type, std::string_view delta);
  /// Counts what a decoder keeps outside parts() towards the size of the answer.
  void hold(std::size_t bytes) { held_bytes_ += bytes; }
  /// The model has stopped, for this reason. Without one the stream was cut.
  void stop(Stop reason) { stop_ = reason; }
  /// More has come, so the reason was premature.
  void go_on() { stop_.reset(); }
  bool stopped() const { return stop_.has_value(); }
  void pause() { paused_ = true; }
  void note_ollama() { from_ollama_ = true; }
  void close() { closed_ = true; }
  void give_up(Failure failure);

 private:
  bool read_text(std::string_view name, std::string_view text);
  void read_lines(std::string_view name, std::string_view text);
  void read_document(std::string_view name, const Json& document);
  void settle_parts();

  OnDelta on_delta_;
  sse::Parser parser_;
  CharacterMender mender_;
  std::string stray_;
  Answer answer_;
  std::optional<Stop> stop_;
  std::size_t shown_bytes_ = 0;
  std::size_t held_bytes_ = 0;
  bool read_any_ = false;
  bool closed_ = false;
  bool paused_ = false;
  bool from_ollama_ = false;
};

/// A call's arguments as text, from a member that should be one.
std::string arguments_text(const Json& arguments);

}  // namespace tenon::providers
