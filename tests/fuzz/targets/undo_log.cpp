// The records of an undo log.
#include "fuzz.hpp"
#include "undo/log.hpp"

void fuzz(std::string_view input) {
  using namespace tenon::workspace;
  const auto rewritten = [](const std::string& text) {
    const auto log = parse_log("/p", text, "the log");
    expect(log && log->whole <= text.size(), "any records after the mark can be read");
    std::string again(log_mark);
    for (const auto& [path, edit] : log->edits) again += record_of("/p", path, edit);
    return again;
  };
  const std::string once = rewritten(tenon::concat(log_mark, input));
  expect(rewritten(once) == once, "what was written is read back the same");
}
