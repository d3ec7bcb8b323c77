#include "schema/pattern_syntax.hpp"

#include <algorithm>
#include <cstdint>

#include "tenon/support/encoding.hpp"
#include "tenon/support/number.hpp"
#include "tenon/support/text.hpp"

namespace tenon::schema {
namespace {

constexpr std::string_view space_ranges =
    R"(\t-\r \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF})";
constexpr std::string_view non_space_ranges =
    R"(\x00-\x08\x0E-\x1F!-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E})"
    R"(\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF})";

/// Unicode's long names for the general categories, of which PCRE2 knows only the short ones.
constexpr std::string_view category_names =
    " Letter=L Lowercase_Letter=Ll Uppercase_Letter=Lu Titlecase_Letter=Lt Cased_Letter=L& LC=L&"
    " Modifier_Letter=Lm Other_Letter=Lo Mark=M Combining_Mark=M Nonspacing_Mark=Mn Spacing_Mark=Mc"
    " Enclosing_Mark=Me Number=N Decimal_Number=Nd digit=Nd Letter_Number=Nl Other_Number=No"
    " Punctuation=P punct=P Connector_Punctuation=Pc Dash_Punctuation=Pd Open_Punctuation=Ps"
    " Close_Punctuation=Pe Initial_Punctuation=Pi Final_Punctuation=Pf Other_Punctuation=Po Symbol=S"
    " Math_Symbol=Sm Currency_Symbol=Sc Modifier_Symbol=Sk Other_Symbol=So Separator=Z Space_Separator=Zs"
    " Line_Separator=Zl Paragraph_Separator=Zp Other=C Control=Cc cntrl=Cc Format=Cf Surrogate=Cs"
    " Private_Use=Co Unassigned=Cn Assigned=^Cn ";

std::string_view property_name(std::string_view name) {
  if (name.starts_with("General_Category=") || name.starts_with("gc="))
    name.remove_prefix(name.find('=') + 1);
  const auto entry = category_names.find(concat(' ', name, '='));
  if (entry == std::string_view::npos) return name;
  const auto rest = category_names.substr(entry + name.size() + 2);
  return rest.substr(0, rest.find(' '));
}

/// The UTF-16 unit that `text` starts with, as in \u00E9, or -1.
std::int32_t leading_unit(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return -1;
  const auto unit = parse_number<std::uint16_t>(text.substr(2, 4), 16);
  return unit ? *unit : -1;
}

/// Reads a pattern from its start, one item at a time.
class PatternReader {
 public:
  explicit PatternReader(std::string_view source) : rest_(source) {}

  std::string translate(bool unroll_plus) {
    std::string translated;
    while (!rest_.empty()) {
      // PCRE2 reads "(*" as a command that can change its limits; ECMA-262 finds nothing to repeat.
      if (rest_.starts_with("(*")) return "*";
      const bool is_operator = contains("()|*+?{}^$", rest_.substr(0, 1));
      const std::string atom = read_atom();
      translated += atom;
      if (unroll_plus && !is_operator && rest_.starts_with('+') && !ends_escape(atom)) {
        take(1);
        translated += atom + '*';
      }
    }
    return translated;
  }

 private:
  /// Whether `atom` is a digit, which may be the end of an octal escape.
  static bool ends_escape(std::string_view atom) { return atom[0] >= '0' && atom[0] <= '9'; }

  std::string_view take(std::size_t size) {
    const auto taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string take_character() {
    return std::string(take(std::max<std::size_t>(1, utf8_character_size(rest_))));
  }

  std::string read_atom() {
    if (rest_[0] == '\\') return read_escape(false);
    if (rest_[0] == '[') return read_class();
    const std::string character = take_character();
    return character == "." ? R"([^\n\r\x{2028}\x{2029}])" : character;
  }

  std::string read_class() {
    const auto starts_set = [&] {
      return rest_.size() > 1 && rest_[0] == '\\' && contains("dDsSwWpP", rest_.substr(1, 1));
    };
    std::string translated(take(rest_.starts_with("[^") ? 2 : 1));
    bool after_set = false;
    while (!rest_.empty() && rest_[0] != ']') {
      const bool is_set = starts_set();
      const std::string item = rest_[0] == '\\' ? read_escape(true) : take_character();
      // ECMA-262 has no POSIX classes, and a dash beside a set such as \w is a dash.
      if (contains("[:.=", item) || (item == "-" && (after_set || starts_set()))) translated += '\\';
      translated += item;
      after_set = is_set;
    }
    return concat(translated, take(1));
  }

  std::string read_escape(bool in_class) {
    if (leading_unit(rest_) >= 0) return read_code_point();
    take(1);
    const std::string letter = take_character();
    if (letter == "v") return "\\x0B";
    if (letter == "s" || letter == "S") {
      const auto ranges = letter == "s" ? space_ranges : non_space_ranges;
      return in_class ? std::string(ranges) : concat('[', ranges, ']');
    }
    const auto close = rest_.starts_with('{') ? rest_.find('}') : std::string_view::npos;
    if (close != std::string_view::npos && contains("upPx", letter)) {
      const auto inside = take(close + 1).substr(1, close - 1);
      if (letter == "u" || letter == "x") return concat("\\x{", inside, '}');
      return concat('\\', letter, '{', property_name(inside), '}');
    }
    if (letter == "c" || letter == "p" || letter == "P") return concat('\\', letter, take(1));
    if (letter != "x") return '\\' + letter;
    return concat("\\x", take(std::min<std::size_t>(2, rest_.find_first_not_of("0123456789abcdefABCDEF"))));
  }

  std::string read_code_point() {
    std::int32_t point = leading_unit(take(6));
    if (point >> 10 == 0xD800 >> 10 && leading_unit(rest_) >> 10 == 0xDC00 >> 10) {
      point = 0x10000 + ((point & 0x3FF) << 10) + (leading_unit(take(6)) & 0x3FF);
    }
    std::string digits(6, '0');
    digits.resize(std::to_chars(digits.data(), digits.data() + digits.size(), point, 16).ptr - digits.data());
    return concat("\\x{", digits, '}');
  }

  std::string_view rest_;
};

}  // namespace

std::string translate_pattern(std::string_view source, bool unroll_plus) {
  return PatternReader(source).translate(unroll_plus);
}

}  // namespace tenon::schema
