#include "schema/evaluator.hpp"

#include <algorithm>

namespace tenon::schema {
namespace {

/// Eight schemas for each level of the deepest instance.
constexpr std::size_t deepest_evaluation = 8 * max_json_depth;
constexpr std::size_t largest_budget = 1'000'000'000;
constexpr std::size_t steps_per_finding = 32;

}  // namespace

bool Evaluator::accepts() {
  return evaluate(program_.nodes.front(), instance_, nullptr) && !given_up_;
}

std::vector<Violation> Evaluator::explain(std::size_t most) {
  explaining_ = true;
  // Choosing between branches needs a few findings of each, however few the caller wants.
  most_ = std::max<std::size_t>(most, 8);
  Findings findings = findings_of(program_.nodes.front(), instance_);
  if (given_up_) findings.push_back(std::move(*given_up_));
  // The limit on processor time can stop the first pass and spare the second.
  if (findings.empty()) findings.push_back({"limit", "takes too much work to check against this schema"});
  std::vector<Violation> violations;
  for (std::size_t i = 0; i < std::min(most, findings.size()); ++i) {
    Finding& finding = findings[i];
    violations.push_back({std::move(finding.path), std::string(finding.keyword), finding.message(),
                          std::move(finding.suggestion)});
  }
  return violations;
}

bool Evaluator::evaluate(const Node& node, const Json& value, Seen* seen) {
  if (given_up_ || (++work_ > budget_ && !extend_budget())) return false;
  if (depth_ == deepest_evaluation)
    return give_up(concat("leads more than ", deepest_evaluation, " deep through the schema's references"));
  const Scope scope{node.resource, scope_};
  if (scope_ == nullptr || scope_->resource != node.resource) scope_ = &scope;
  ++depth_;
  const bool tracks = (node.unevaluated_properties != nullptr && value.is_object()) ||
                      (node.unevaluated_items != nullptr && value.is_array());
  const bool valid = tracks ? check_unevaluated(node, value, seen) : check_keywords(node, value, seen);
  --depth_;
  scope_ = scope.outer;
  return valid;
}

bool Evaluator::check_keywords(const Node& node, const Json& value, Seen* seen) {
  const Types types = types_of(value);
  if ((types & node.types) == 0) return reject([&] { return wrong_type(node.types, value); });
  if (node.meta_schema != 0) return check_meta_schema(node, value);
  for (const Choice& choice : node.choices) {
    if (!check_choice(choice, value)) return false;
  }
  bool valid = true;
  if (types == string_type) {
    if (settles(check_string(node, value.get_ref<const std::string&>()), valid)) return false;
  } else if (types == object_type) {
    if (settles(check_object(node, value, seen), valid)) return false;
  } else if (types == array_type) {
    if (settles(check_array(node, value.get_ref<const Json::array_t&>(), seen), valid)) return false;
  } else if ((types & number_type) != 0) {
    for (const NumberRule& rule : node.number_rules) {
      if (settles(check_number(rule, value), valid)) return false;
    }
  }
  return (!node.applies_in_place || check_in_place(node, value, seen)) && valid;
}

bool Evaluator::check_choice(const Choice& choice, const Json& value) {
  for (std::size_t low = 0, high = choice.ascending.size(); low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    const int side = compare(value, choice.values[choice.ascending[middle]], work_);
    if (side == 0) return true;
    if (side < 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return reject([&] {
    work_ += choice.values.size() * steps_per_finding;
    return wrong_choice(choice, value);
  });
}

bool Evaluator::check_number(const NumberRule& rule, const Json& value) {
  using Kind = NumberRule::Kind;
  const Exact number = exact(value);
  const Exact bound = exact(rule.operand);
  const bool passed = (rule.kind == Kind::minimum && number >= bound) ||
                      (rule.kind == Kind::exclusive_minimum && number > bound) ||
                      (rule.kind == Kind::maximum && number <= bound) ||
                      (rule.kind == Kind::exclusive_maximum && number < bound) ||
                      (rule.kind == Kind::multiple_of && is_multiple(value, rule.operand));
  return passed || reject([&] { return wrong_number(rule, value); });
}

bool Evaluator::check_string(const Node& node, const std::string& text) {
  // A character takes one to four bytes, which mostly settles the length without counting.
  if (text.size() > node.length.most || (text.size() + 3) / 4 < node.length.least) {
    work_ += text.size() / bytes_per_step;
    const auto length = std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
    if (!check_count({"minLength", "maxLength", "character"}, node.length, length)) return false;
  }
  if (node.format && !search(node.format->second, text)) {
    const StringFormat& format = *node.format->first;
    return reject([&] {
      return Finding{"format", concat("the format ", format.name, ", as in ", quote(format.example)),
                     quote(text)};
    });
  }
  return !node.pattern || search(*node.pattern, text) || reject([&] {
    return Finding{"pattern", "a string that matches " + quote(node.pattern->source()), quote(text)};
  });
}

bool Evaluator::check_count(const CountWords& words, CountRange range, std::size_t count) {
  return (count >= range.least && count <= range.most) ||
         reject([&] { return wrong_count(words, range, count); });
}

bool Evaluator::check_meta_schema(const Node& node, const Json& value) {
  if (value.is_boolean()) return true;
  if (!value.is_object())
    return reject([&] { return Finding{"type", std::string(schema_shape), describe(value)}; });
  // A meta-schema that extends the official one applies to the subschemas too.
  const Node& inner = node.meta_schema == draft7_keywords ? node : dynamic_target("meta", node);
  bool valid = true;
  const auto check_subschema = [&](const Json& subschema, const auto&... step) {
    return !settles(below(step..., [&] { return evaluate(inner, subschema, nullptr); }), valid);
  };
  for (const auto& entry : value.get_ref<const Json::object_t&>()) {
    ++work_;
    const Keyword* keyword = find_keyword(entry.first, node.meta_schema);
    if (keyword == nullptr) continue;
    work_ += entry.second.size();
    const auto check_value = [&] {
      const auto wanted = unmet_shape(keyword->shape, entry.second);
      if (wanted.empty()) return each_subschema(keyword->shape, entry.second, check_subschema);
      return reject([&] { return Finding{"$ref", std::string(wanted), excerpt(entry.second)}; });
    };
    if (settles(below(entry.first, check_value), valid)) return false;
  }
  return valid;
}

bool Evaluator::search(const Pattern& pattern, std::string_view text) {
  work_ += 4 + text.size() / bytes_per_step;
  if (given_up_ || (work_ > budget_ && !extend_budget())) return false;
  const Pattern::Outcome outcome = pattern.search(text, search_budget_);
  // Each search brings an allowance of its own, so repeating one has to count against the whole check.
  work_ += static_cast<std::size_t>(std::exchange(search_budget_.spent, 0)) / bytes_per_step;
  if (outcome == Pattern::Outcome::not_utf8)
    return give_up("is not UTF-8, so no pattern can be matched against it");
  if (outcome != Pattern::Outcome::too_costly) return outcome == Pattern::Outcome::found;
  return give_up("takes too much work to match against the pattern " + quote(pattern.source()));
}

/// Weighing the instance costs a pass over it, so it waits until the base budget is spent.
bool Evaluator::extend_budget() {
  if (budget_ == base_budget) {
    const std::size_t passes = std::clamp<std::size_t>(4 * program_.nodes.size(), 64, 4096);
    budget_ = std::min(largest_budget, base_budget + passes * weigh(instance_));
  }
  return work_ <= budget_ || give_up("takes too much work to check against this schema");
}

bool Evaluator::give_up(std::string cause) {
  if (!given_up_) given_up_ = Finding{.keyword = "limit", .wanted = std::move(cause), .path = path_};
  return false;
}

void Evaluator::record(Finding finding) {
  if (given_up_ || findings_->size() >= most_) return;
  if (finding.path.empty()) finding.path = path_;
  work_ += steps_per_finding + finding.path.size();
  const auto repeats = [&](const Finding& other) {
    return other.path == finding.path && other.wanted == finding.wanted;
  };
  // Schemas that share a base report the same thing in close succession.
  const auto recent = static_cast<std::ptrdiff_t>(std::min<std::size_t>(findings_->size(), 8));
  if (std::none_of(findings_->end() - recent, findings_->end(), repeats))
    findings_->push_back(std::move(finding));
}

Findings Evaluator::findings_of(const Node& node, const Json& value) {
  Findings findings;
  Findings* const outer = std::exchange(findings_, &findings);
  evaluate(node, value, nullptr);
  findings_ = outer;
  return findings;
}

}  // namespace tenon::schema
