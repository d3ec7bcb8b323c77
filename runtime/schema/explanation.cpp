#include "schema/explanation.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

namespace tenon::schema {
namespace {

constexpr std::size_t most_listed = 12;

std::string listing(std::vector<std::string> parts, std::string_view separator) {
  if (parts.size() <= most_listed) return join(parts, separator);
  const std::size_t left_out = parts.size() - most_listed;
  parts.resize(most_listed);
  return concat(join(parts, separator), " or ", left_out, " more");
}

/// How clearly a branch was not the one meant.
enum class Distance { meant, other_tag, other_value, other_type };

struct Attempt {
  Distance distance = Distance::meant;
  const Finding* reason = nullptr;  ///< For the distance.
  std::ptrdiff_t shallowest = max_json_depth;
  Findings* findings = nullptr;

  auto rank() const { return std::tuple(distance, -shallowest, findings->size()); }
};

Attempt assess(Findings& findings, std::string_view path) {
  Attempt attempt{.findings = &findings};
  for (const Finding& finding : findings) {
    const auto depth = std::ranges::count(std::string_view(finding.path).substr(path.size()), '/');
    const bool is_choice = finding.keyword == "const" || finding.keyword == "enum";
    Distance distance = Distance::meant;
    if (depth == 0 && (finding.keyword == "type" || finding.keyword == "false"))
      distance = Distance::other_type;
    if (depth <= 1 && is_choice) distance = depth == 0 ? Distance::other_value : Distance::other_tag;
    // A member with several allowed values is more likely a mistyped option than the tag of a union.
    if (depth == 1 && finding.wanted.starts_with("one of ")) distance = Distance::meant;
    if (distance > attempt.distance)
      std::tie(attempt.distance, attempt.reason) = std::pair(distance, &finding);
    attempt.shallowest = std::min(attempt.shallowest, depth);
  }
  return attempt;
}

}  // namespace

Finding wrong_type(Types wanted, const Json& value) {
  if (wanted == 0) return {"false", "is not allowed"};
  std::vector<std::string> names;
  for (std::size_t i = 0; i < type_names.size(); ++i) {
    const std::string_view name = type_names[i];
    if ((wanted >> i & 1U) == 0) continue;
    names.push_back(concat(name == "null" ? "" : contains("aio", name.substr(0, 1)) ? "an " : "a ", name));
  }
  return {"type", join(names, " or "), describe(value)};
}

Finding wrong_choice(const Choice& choice, const Json& value) {
  if (choice.values.empty()) return {choice.keyword, "is not allowed"};
  std::vector<std::string> shown;
  std::vector<std::string_view> words;
  for (const Json& allowed : choice.values) {
    shown.push_back(shown.size() < most_listed ? excerpt(allowed) : "");
    if (allowed.is_string()) words.emplace_back(allowed.get_ref<const std::string&>());
  }
  return {choice.keyword, concat(shown.size() > 1 ? "one of " : "", listing(shown, ", ")), excerpt(value),
          value.is_string() ? nearest(value.get_ref<const std::string&>(), words) : ""};
}

Finding wrong_number(const NumberRule& rule, const Json& value) {
  constexpr std::array<std::array<std::string_view, 2>, 5> words{{{"minimum", "at least "},
                                                                  {"exclusiveMinimum", "more than "},
                                                                  {"maximum", "at most "},
                                                                  {"exclusiveMaximum", "less than "},
                                                                  {"multipleOf", "a multiple of "}}};
  const auto& [keyword, relation] = words[static_cast<std::size_t>(rule.kind)];
  return {keyword, concat(relation, excerpt(rule.operand)), excerpt(value)};
}

Finding wrong_count(const CountWords& words, CountRange range, std::size_t count) {
  const bool few = count < range.least;
  const std::size_t bound = few ? range.least : range.most;
  const std::string_view relation = range.least == range.most ? "exactly " : few ? "at least " : "at most ";
  return {few ? words.least_keyword : words.most_keyword,
          concat(relation, bound, ' ', words.unit, bound == 1 ? "" : "s"), concat(count)};
}

Finding unknown_key(std::string_view keyword, const Node& node, const Json& object, std::string_view key,
                    std::size_t& work) {
  std::vector<std::string_view> known;
  std::set<const Node*> visited;
  for (Nodes waiting{&node}; !waiting.empty();) {
    const Node* next = waiting.back();
    waiting.pop_back();
    ++work;
    if (!visited.insert(next).second) continue;
    for (const Property& property : next->properties) {
      work += property.name.size();
      if (!object.contains(property.name)) known.emplace_back(property.name);
    }
    if (keyword != "unevaluatedProperties") break;
    for (const Node* other : next->in_place()) {
      if (other != next->negated) waiting.push_back(other);
    }
  }
  return {keyword, "is not a known key", "", nearest(key, known)};
}

Findings closest_branch(std::vector<Findings> branches, std::string_view path) {
  std::vector<Attempt> attempts;
  attempts.reserve(branches.size());
  for (Findings& findings : branches) attempts.push_back(assess(findings, path));
  const Attempt& best = *std::ranges::min_element(attempts, {}, &Attempt::rank);
  if (best.distance == Distance::meant || best.reason->got.empty()) return std::move(*best.findings);

  // No branch was meant, so say what each would have taken at the place where they part.
  Finding joined = *best.reason;
  std::vector<std::string> alternatives;
  std::set<std::string_view> listed;
  for (const Attempt& attempt : attempts) {
    if (attempt.reason == nullptr) continue;
    const Finding& reason = *attempt.reason;
    if (reason.path != joined.path || reason.got.empty() || !listed.insert(reason.wanted).second) continue;
    alternatives.push_back(reason.wanted);
    if (joined.suggestion.empty()) joined.suggestion = reason.suggestion;
  }
  if (alternatives.size() == 1) return std::move(*best.findings);
  joined.wanted = listing(std::move(alternatives), " or ");
  return {std::move(joined)};
}

}  // namespace tenon::schema
