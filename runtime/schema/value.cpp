#include "schema/value.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "tenon/support/encoding.hpp"

namespace tenon::schema {
namespace {

static_assert(std::numeric_limits<Exact>::digits >= 64);

/// A magnitude of digits x 10^exponent, where `digits` does not end in 0.
struct Decimal {
  std::uint64_t digits = 0;
  int exponent = 0;
};

Decimal to_decimal(const Json& number) {
  Decimal decimal;
  if (number.is_number_float()) {
    std::array<char, 32> text{};
    const char* end = std::to_chars(text.data(), text.data() + text.size(), std::fabs(number.get<double>()),
                                    std::chars_format::scientific)
                          .ptr;
    const char* place = text.data();
    int count = 0;
    for (; *place != 'e'; ++place) {
      if (*place == '.') continue;
      decimal.digits = decimal.digits * 10 + static_cast<unsigned>(*place - '0');
      ++count;
    }
    std::from_chars(place + (place[1] == '+' ? 2 : 1), end, decimal.exponent);
    decimal.exponent -= count - 1;
  } else {
    decimal.digits = static_cast<std::uint64_t>(std::fabs(exact(number)));
  }
  for (; decimal.digits != 0 && decimal.digits % 10 == 0; ++decimal.exponent) decimal.digits /= 10;
  return decimal;
}

template <class T>
int order(const T& left, const T& right) {
  return left < right ? -1 : static_cast<int>(right < left);
}

int compare_text(const std::string& left, const std::string& right, std::size_t& work) {
  if (left.size() != right.size()) return order(left.size(), right.size());
  work += left.size() / bytes_per_step;
  return left.compare(right);
}

/// Stops early once the text is too long to show.
void append_excerpt(std::string& text, const Json& value) {
  if (!value.is_structured()) {
    text += value.is_string() ? quote(value.get_ref<const std::string&>()) : dump(value);
    return;
  }
  text += value.is_array() ? '[' : '{';
  for (auto item = value.begin(); item != value.end() && text.size() <= longest_echo; ++item) {
    if (item != value.begin()) text += ',';
    if (value.is_object()) text += quote(item.key()) + ':';
    append_excerpt(text, *item);
  }
  text += value.is_array() ? ']' : '}';
}

}  // namespace

Types type_named(const Json& name) {
  if (!name.is_string()) return 0;
  const auto* found = std::ranges::find(type_names, std::string_view(name.get_ref<const std::string&>()));
  return found == type_names.end() ? 0 : 1U << (found - type_names.begin());
}

Types types_of(const Json& value) {
  switch (value.type()) {
    case Json::value_t::string:
      return string_type;
    case Json::value_t::number_integer:
    case Json::value_t::number_unsigned:
      return number_type | integer_type;
    case Json::value_t::number_float: {
      const auto number = value.get<double>();
      if (!std::isfinite(number)) return null_type;
      return std::trunc(number) == number ? number_type | integer_type : Types{number_type};
    }
    case Json::value_t::boolean:
      return boolean_type;
    case Json::value_t::array:
      return array_type;
    case Json::value_t::object:
      return object_type;
    default:
      return null_type;
  }
}

Exact exact(const Json& number) {
  if (number.is_number_unsigned()) return static_cast<Exact>(number.get<std::uint64_t>());
  if (number.is_number_integer()) return static_cast<Exact>(number.get<std::int64_t>());
  return number.get<double>();
}

bool is_multiple(const Json& number, const Json& positive_divisor) {
  const Decimal dividend = to_decimal(number);
  const Decimal divisor = to_decimal(positive_divisor);
  if (dividend.digits == 0) return true;
  if (dividend.exponent < divisor.exponent) return false;
  // What the digits leave of the divisor has to divide the power of ten between the two.
  std::uint64_t rest = divisor.digits / std::gcd(dividend.digits, divisor.digits);
  for (const unsigned prime : {2U, 5U}) {
    for (int i = divisor.exponent; i < dividend.exponent && rest % prime == 0; ++i) rest /= prime;
  }
  return rest == 1;
}

int compare(const Json& left, const Json& right, std::size_t& work) {
  ++work;
  const Types types = types_of(left);
  if (const Types other = types_of(right); types != other) return order(types, other);
  if (types == null_type) return 0;
  if (types == boolean_type) return order(left.get<bool>(), right.get<bool>());
  if (types == string_type) {
    return compare_text(left.get_ref<const std::string&>(), right.get_ref<const std::string&>(), work);
  }
  if (left.is_number()) return order(exact(left), exact(right));
  int result = order(left.size(), right.size());
  for (auto one = left.begin(), other = right.begin(); result == 0 && one != left.end(); ++one, ++other) {
    if (types == object_type) result = compare_text(one.key(), other.key(), work);
    if (result == 0) result = compare(*one, *other, work);
  }
  return result;
}

std::optional<std::pair<std::size_t, std::size_t>> find_repeat(const Json::array_t& items,
                                                               std::size_t& work) {
  constexpr std::size_t few_enough_to_pair = 16;
  if (items.size() <= few_enough_to_pair) {
    for (std::size_t later = 1; later < items.size(); ++later) {
      for (std::size_t earlier = 0; earlier < later; ++earlier) {
        if (compare(items[earlier], items[later], work) == 0) return std::pair(earlier, later);
      }
    }
    return std::nullopt;
  }
  std::vector<std::size_t> positions(items.size());
  std::iota(positions.begin(), positions.end(), std::size_t{0});
  std::ranges::sort(positions, [&](std::size_t one, std::size_t other) {
    const int side = compare(items[one], items[other], work);
    return side != 0 ? side < 0 : one < other;
  });
  const auto found = std::ranges::adjacent_find(positions, [&](std::size_t one, std::size_t other) {
    return compare(items[one], items[other], work) == 0;
  });
  if (found == positions.end()) return std::nullopt;
  return std::pair(found[0], found[1]);
}

std::size_t weigh(const Json& value) {
  if (value.is_string()) return 1 + value.get_ref<const std::string&>().size() / bytes_per_step;
  std::size_t weight = 1;
  if (!value.is_structured()) return weight;
  for (auto item = value.begin(); item != value.end(); ++item) {
    weight += weigh(*item) + (value.is_object() ? 1 + item.key().size() / bytes_per_step : 0);
  }
  return weight;
}

std::string quote(std::string_view text) {
  return dump(concat(utf8_prefix(text, longest_echo), text.size() > longest_echo ? "..." : ""));
}

std::string excerpt(const Json& value) {
  std::string text;
  append_excerpt(text, value);
  if (value.is_string() || text.size() <= longest_echo) return text;
  return concat(utf8_prefix(text, longest_echo), "...");
}

std::string describe(const Json& value) {
  if (value.is_structured()) return value.is_array() ? "an array" : "an object";
  if (value.is_string()) return "the string " + excerpt(value);
  return (types_of(value) & number_type) != 0 ? "the number " + excerpt(value) : excerpt(value);
}

}  // namespace tenon::schema
