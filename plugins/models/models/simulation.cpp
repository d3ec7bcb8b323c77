#include "simulation.hpp"

#include "tenon/support/file.hpp"

namespace tenon::model {

Result<Position> position_in(std::string_view prompt) {
  Position position;
  const auto lines = split(trim(prompt), '\n');
  for (const auto line : std::span(lines).subspan(1)) {
    TENON_TRY(message, parse_json(line, "the prompt").and_then(decode<Message>));
    position.answers += message.role == Role::assistant ? 1 : 0;
    position.last.clear();
    for (const Part& part : message.parts) position.last += part.text;
  }
  return position;
}

Result<std::string> read_named_file(const Call& call, const std::string& id) {
  return read_text(call.instance().start_folder() / id);
}

void stream_out(const Call& call, const Message& message) {
  for (const Part& part : message.parts) {
    if (part.type != PartType::text && part.type != PartType::reasoning) continue;
    call.emit({{"type", part.type == PartType::text ? "textDelta" : "reasoningDelta"}, {"text", part.text}});
  }
}

}  // namespace tenon::model
