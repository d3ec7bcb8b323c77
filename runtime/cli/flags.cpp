#include "cli/flags.hpp"

#include <cmath>

#include "schema/synopsis.hpp"
#include "tenon/support/encoding.hpp"
#include "tenon/support/number.hpp"

namespace tenon::runtime {
namespace {

template <class Number>
std::optional<Json> whole_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto number = parse_number<Number>(text);
  if (!number || !std::isfinite(static_cast<double>(*number))) return {};
  return Json(*number);
}

std::optional<Json> as_number(const Shape& shape, std::string_view text) {
  if (!shape.allows("integer") && !shape.allows("number")) return {};
  if (auto number = whole_number<std::int64_t>(text)) return number;
  if (auto number = whole_number<std::uint64_t>(text)) return number;
  return shape.allows("number") ? whole_number<double>(text) : std::nullopt;
}

Result<Json> coerce(const Shape& shape, const std::string& text, const std::string& flag) {
  if (!is_utf8(text)) {
    return fail(Code::validation, concat("the value of ", flag, " is not UTF-8"),
                "Pass such bytes in a file or on stdin.");
  }
  if (shape.is_only("string")) return Json(text);
  auto parsed = parse_json(text, flag);
  if (shape.is_untyped()) return parsed ? std::move(*parsed) : Json(text);
  // Where text is allowed too, only JSON's own spelling makes a number: 007 stays text.
  if (auto number = parsed || !shape.allows("string") ? as_number(shape, text) : std::nullopt)
    return std::move(*number);
  if (parsed && !parsed->is_number() && !parsed->is_string() && shape.allows(parsed->type_name()))
    return parsed;
  if (shape.allows("string")) return Json(text);
  if (!parsed && !text.empty() && (shape.allows("object") || shape.allows("array"))) return parsed;
  const char* wanted = shape.allows("number")    ? "a number"
                       : shape.allows("integer") ? "an integer"
                       : shape.allows("boolean") ? "true or false"
                       : shape.allows("array")   ? "a JSON array"
                                                 : "a JSON object";
  return fail(Code::validation,
              concat(flag, ": expected ", wanted, ", got ",
                     text.empty() ? "nothing" : concat('\'', utf8_prefix(text, 60), '\'')),
              wanted == std::string_view("true or false")
                  ? concat("Write ", flag, "=true or ", flag, "=false.")
                  : concat("Give ", flag, ' ', wanted, '.'));
}

/// A letter or a second dash must follow the dash, so -2, -(1 + 2) and "- an item" are values.
bool is_flag(std::string_view word) {
  if (word.size() < 2 || word.front() != '-') return false;
  const char next = word[1];
  return next == '-' || (next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z') || word == "-?";
}

/// The field that a flag names.
struct Target {
  std::vector<std::string> keys;
  Shape shape;
};

class ArgumentParser {
 public:
  ArgumentParser(const Json& descriptor, Words words, Globals& globals)
      : descriptor_(descriptor),
        input_(member(descriptor, "inputSchema")),
        words_(words),
        globals_(globals) {}

  Result<Arguments> parse() {
    std::vector<std::string> loose;
    while (!words_.empty() && words_.front() != "--") {
      if (is_flag(words_.front())) {
        TENON_CHECK(take_flag());
      } else {
        loose.push_back(take_word());
      }
    }
    if (!words_.empty()) loose.insert(loose.end(), words_.begin() + 1, words_.end());
    TENON_CHECK(assign_positionals(loose));
    return std::move(arguments_);
  }

 private:
  std::string take_word() {
    std::string word = words_.front();
    words_ = words_.subspan(1);
    return word;
  }

  std::string see_help() const { return concat("See `tenon ", text_of(descriptor_, "name"), " --help`."); }

  /// With `listed_only`, the first key must be one that the schema names.
  std::optional<Target> target_of(std::string_view name, bool listed_only) const {
    Target target{{}, input_};
    for (auto rest = name;;) {
      auto members = target.shape.members();
      const auto find = [&](std::string_view key) {
        const auto exact = members.find(std::string(key));
        if (exact != members.end()) return exact;
        return std::ranges::find_if(
            members, [&](const auto& it) { return flag_spelling(it.first) == flag_spelling(key); });
      };
      const auto key = find(rest) != members.end() ? rest : rest.substr(0, rest.find('.'));
      if (const auto found = find(key); found != members.end()) {
        target.keys.push_back(found->first);
        target.shape = found->second;
      } else if (!key.empty() && target.shape.is_open() && !(listed_only && target.keys.empty()) &&
                 (target.shape.allows("object") || target.shape.is_untyped()) && target.keys.size() < 32) {
        target.keys.emplace_back(key);
        target.shape = target.shape.other_members();
      } else {
        return {};
      }
      if (key.size() == rest.size()) return target;
      rest.remove_prefix(key.size() + 1);
    }
  }

  Result<> take_flag() {
    const std::string word = words_.front();
    const bool is_long = word.starts_with("--");
    const auto end = is_long ? word.find('=') : 2;
    const std::string flag = word.substr(0, end);
    std::optional<std::string> value;
    if (end < word.size()) value = word.substr(is_long || word[end] == '=' ? end + 1 : end);
    const std::string name(is_long ? flag.substr(2)
                                   : text_of(member(descriptor_, "shortFlags"), flag.substr(1)));

    auto target = target_of(name, true);
    const bool is_input = name == "input" && !(target && target->shape.allows("string"));
    if (!target && !is_input) {
      TENON_TRY(global, globals_.take_one(words_));
      if (global) return {};
    }
    take_word();
    if (is_input) return take_input(flag, value, target.has_value());
    if (!target && name.starts_with("no-")) {
      const auto negated = target_of(name.substr(3), false);
      if (negated && negated->shape.allows("boolean") && value && !negated->shape.is_untyped())
        return fail(Code::validation, concat(flag, " takes no value"), concat("Write ", flag, " alone."));
      if (negated && !value && (negated->shape.allows("boolean") || negated->shape.is_untyped()))
        return store(*negated, flag, false);
    }
    if (!target) target = target_of(name, false);
    if (!target) return fail(unknown_flag(flag));
    if (!value && is_switch(target->shape)) return store(*target, flag, true);
    TENON_TRY(text, value ? Result<std::string>(*value) : take_value(flag));
    return assign(*target, flag, text);
  }

  /// Whether a flag stands alone, rather than taking the next word.
  bool is_switch(const Shape& shape) const {
    const bool word_follows = !words_.empty() && words_.front() != "--" && !is_flag(words_.front());
    if (!shape.is_only("boolean")) return !word_follows && (shape.is_untyped() || shape.allows("boolean"));
    return !word_follows || descriptor_.contains("positionals") ||
           (words_.front() != "true" && words_.front() != "false");
  }

  Result<std::string> take_value(const std::string& flag) {
    if (!words_.empty() && !words_.front().starts_with("--")) return take_word();
    return fail(Code::validation, concat(flag, " needs a value"),
                concat("Write ", flag, " VALUE, or ", flag, "=VALUE where it starts with two dashes."));
  }

  Result<> take_input(const std::string& flag, const std::optional<std::string>& value, bool is_field) {
    if (arguments_.input) return fail(Code::validation, "--input is given twice", "Give it once.");
    TENON_TRY(text, value ? Result<std::string>(*value) : take_value(flag));
    arguments_.input = std::move(text);
    arguments_.input_is_field = is_field;
    return {};
  }

  Error unknown_flag(const std::string& flag) const {
    std::vector<std::string> known;
    for (const auto& it : flags_of(descriptor_)) {
      known.push_back(it.flag);
      if (it.placeholder.empty()) known.push_back("--no-" + it.flag.substr(2));
    }
    known.emplace_back("--input");
    for (const auto& global : global_flags) known.emplace_back(global.flag);
    const auto best = flag.size() > 3 ? nearest(flag, known) : "";
    const bool may_be_value = !flag.starts_with("--") && descriptor_.contains("positionals");
    return {Code::validation, concat("'", text_of(descriptor_, "name"), "' has no flag ", flag),
            best.empty() ? concat(may_be_value ? "If it is an argument, put -- before it. " : "", see_help())
                         : concat("Did you mean ", best, '?')};
  }

  Result<> assign(const Target& target, const std::string& flag, const std::string& text) {
    if (!target.shape.allows("array") || target.shape.allows("string")) {
      TENON_TRY(value, coerce(target.shape, text, flag));
      return store(target, flag, std::move(value));
    }
    const Shape items = target.shape.items();
    const bool whole_list = text.starts_with('[') && !items.allows("string") && !items.allows("array");
    TENON_TRY(value, coerce(whole_list ? target.shape : items, text, flag));
    TENON_TRY(slot, slot_of(target, flag));
    if (!slot->is_null() && !slot->is_array()) return fail(given_twice(flag));
    if (slot->is_null()) *slot = Json::array();
    for (Json& item : whole_list ? std::move(value) : Json::array({std::move(value)}))
      slot->push_back(std::move(item));
    return {};
  }

  static Error given_twice(const std::string& flag) {
    return {Code::validation, concat(flag, " is given twice"), "Give it once."};
  }

  Result<Json*> slot_of(const Target& target, const std::string& flag) {
    Json* slot = &arguments_.values;
    for (const auto& key : target.keys) {
      if (!slot->is_null() && !slot->is_object()) return fail(given_twice(flag));
      slot = &(*slot)[key];
    }
    return slot;
  }

  Result<> store(const Target& target, const std::string& flag, Json value) {
    TENON_TRY(slot, slot_of(target, flag));
    // The last of --x and --no-x wins, as in other programs. Any other repeat would lose a value.
    if (!slot->is_null() && !slot->is_boolean()) return fail(given_twice(flag));
    *slot = std::move(value);
    return {};
  }

  Result<> assign_positionals(Words loose) {
    for (const Json& name : member(descriptor_, "positionals")) {
      const auto target = target_of(name.get_ref<const std::string&>(), true);
      const bool list = target && target->shape.is_only("array");
      if (!target || loose.empty() || (!list && arguments_.values.contains(target->keys.front()))) continue;
      const auto taken = loose.first(list ? loose.size() : 1);
      for (const auto& word : taken) TENON_CHECK(assign(*target, target->keys.front(), word));
      loose = loose.subspan(taken.size());
    }
    if (loose.empty()) return {};
    return fail(Code::validation,
                concat("'", text_of(descriptor_, "name"), "' takes no argument '", loose.front(), "'"),
                see_help());
  }

  const Json& descriptor_;
  Shape input_;
  Words words_;
  Globals& globals_;
  Arguments arguments_;
};

}  // namespace

bool asks_for_help(const Json& descriptor, Words words) {
  const Words flags(words.begin(), std::ranges::find(words, "--"));
  return has(flags, "--help") || (has(flags, "-h") && !member(descriptor, "shortFlags").contains("h"));
}

Result<Arguments> parse_arguments(const Json& descriptor, Words words, Globals& globals) {
  return ArgumentParser(descriptor, words, globals).parse();
}

Result<Json> complete_input(Arguments arguments, Json given) {
  if (arguments.input_is_field) {
    arguments.values["input"] = std::move(given);
    return std::move(arguments.values);
  }
  if (!given.is_object()) {
    return fail(Code::validation, concat("--input: expected a JSON object, got ", given.type_name()),
                "Put it between { and }.");
  }
  given.update(arguments.values, true);
  return given;
}

}  // namespace tenon::runtime
