#include "schema/json_file.hpp"

#include <tenon/impl/json_events.hpp>
#include <vector>

#include "schema/uri.hpp"

namespace tenon::runtime {
namespace {

/// Listens to the parser, and notes a member at its key and an item at its start.
class LineRecorder {
 public:
  LineRecorder(std::string_view text, const char* const& read, std::map<std::string, std::size_t>& lines)
      : counted_(text.data()), read_(read), lines_(lines) {}

  bool null() { return note_value(); }
  bool boolean(bool /*value*/) { return note_value(); }
  bool number_integer(std::int64_t /*value*/) { return note_value(); }
  bool number_unsigned(std::uint64_t /*value*/) { return note_value(); }
  bool number_float(double /*value*/, const std::string& /*text*/) { return note_value(); }
  bool string(std::string& /*value*/) { return note_value(); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(false); }
  bool start_array(std::size_t /*size*/) { return open(true); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(std::string& name) { return note(pointer_below(open_.back().pointer, name)); }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& /*error*/) {
    return false;
  }

 private:
  struct Container {
    std::string pointer;
    bool array = false;
    std::size_t size = 0;
  };

  bool note(std::string pointer) {
    // The parser reads one character past a number, and that may end the line.
    for (; counted_ + 1 < read_; ++counted_) line_ += *counted_ == '\n' ? 1 : 0;
    current_ = std::move(pointer);
    lines_.emplace(current_, line_);
    return true;
  }
  bool note_value() {
    if (open_.empty()) return note("");
    return !open_.back().array || note(concat(open_.back().pointer, '/', open_.back().size++));
  }
  bool open(bool array) {
    note_value();
    open_.push_back({current_, array});
    return open_.size() <= max_json_depth;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  const char* counted_;
  const char* const& read_;
  std::map<std::string, std::size_t>& lines_;
  std::size_t line_ = 1;
  std::string current_;
  std::vector<Container> open_;
};

}  // namespace

JsonLines::JsonLines(std::string_view text) {
  const char* read = nullptr;
  LineRecorder recorder(text, read, lines_);
  detail::scan_json(text, true, recorder, read);
}

std::size_t JsonLines::line_of(std::string pointer) const {
  while (!pointer.empty() && !lines_.contains(pointer)) pointer.erase(pointer.rfind('/'));
  const auto found = lines_.find(pointer);
  return found == lines_.end() ? 1 : found->second;
}

std::string pointer_below(std::string_view pointer, std::string_view key) {
  std::string longer(pointer);
  schema::append_token(longer, key);
  return longer;
}

Error violation_at(std::string_view place, const schema::Violation& violation) {
  const auto path = schema::readable_path(violation.path);
  return {Code::validation, concat(place, ": ", path, path.empty() ? "" : ": ", violation.message),
          violation.suggestion.empty() ? "Correct that line."
                                       : concat("Did you mean '", violation.suggestion, "'?")};
}

Result<> check_json_file(const schema::Schema& schema, const Json& document, std::string_view text,
                         std::string_view origin) {
  const auto violations = schema.check(document);
  if (violations.empty()) return {};
  // A misspelt key also shows as a missing one, and says more.
  const auto misspelt =
      std::ranges::find_if(violations, [](const auto& it) { return !it.suggestion.empty(); });
  const auto& first = misspelt == violations.end() ? violations.front() : *misspelt;
  return fail(violation_at(concat(origin, ':', JsonLines(text).line_of(first.path)), first));
}

}  // namespace tenon::runtime
