#include "dispatch/long_strings.hpp"

#include <map>

#include "tenon/support/encoding.hpp"

namespace tenon::runtime {
namespace {

constexpr std::size_t long_string = 256;

/// By their places among all the strings and keys of the text.
using Lifted = std::map<std::size_t, std::string>;

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = opening;
  while ((at = text.find('"', at + 1)) != std::string_view::npos) {
    const std::size_t backslashes = at - 1 - text.find_last_not_of('\\', at - 1);
    if (backslashes % 2 == 0) break;
  }
  return at;
}

/// Nothing for what is wrong, or has a \u: those are nlohmann's to judge.
std::optional<std::string> plain_content(std::string_view body) {
  std::string content;
  content.reserve(body.size());
  while (!body.empty()) {
    const auto run = body.substr(0, body.find('\\'));
    bool ascii = true;
    for (const char letter : run) ascii &= static_cast<signed char>(letter) >= ' ';
    if (!ascii && (!is_utf8(run) || std::ranges::any_of(run, [](unsigned char it) { return it < ' '; })))
      return std::nullopt;
    content += run;
    if (run.size() == body.size()) break;
    const auto escape = std::string_view(R"("\/bfnrt)").find(body[run.size() + 1]);
    if (escape == std::string_view::npos) return std::nullopt;
    content += "\"\\/\b\f\n\r\t"[escape];
    body.remove_prefix(run.size() + 2);
  }
  return content;
}

class Restorer : public detail::JsonBuilder {
 public:
  Restorer(Json& root, Lifted& lifted) : JsonBuilder(root, {}), lifted_(lifted) {}

  bool string(std::string& value) { return JsonBuilder::string(restored(value)); }
  bool key(std::string& name) { return JsonBuilder::key(restored(name)); }

 private:
  std::string& restored(std::string& read) {
    const auto found = lifted_.find(place_++);
    return found == lifted_.end() ? read : found->second;
  }

  Lifted& lifted_;
  std::size_t place_ = 0;
};

}  // namespace

Result<Json> parse_with_long_strings(std::string_view text, std::string_view origin) {
  if (text.size() < long_string || text.size() > max_json_bytes) return parse_json(text, origin);
  Lifted lifted;
  std::string rest;
  std::size_t copied = 0;
  for (std::size_t opening = text.find('"'), place = 0; opening != std::string_view::npos; ++place) {
    const std::size_t closing = closing_quote(text, opening);
    if (closing == std::string_view::npos) break;
    const auto body = text.substr(opening + 1, closing - opening - 1);
    if (auto content = body.size() >= long_string ? plain_content(body) : std::nullopt) {
      lifted.emplace(place, std::move(*content));
      rest += text.substr(copied, opening + 1 - copied);
      copied = closing;
    }
    opening = text.find('"', closing + 1);
  }
  rest += text.substr(copied);
  Json value;
  Restorer restorer(value, lifted);
  const char* read = nullptr;
  if (!contains(rest, {"\0", 1}) && detail::scan_json(rest, false, restorer, read)) return value;
  return parse_json(text, origin);
}

}  // namespace tenon::runtime
