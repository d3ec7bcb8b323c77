// The evaluator's keywords that apply other schemas to the same value.
#include "schema/evaluator.hpp"

namespace tenon::schema {
namespace {

Finding forbidden_match(const Node& negated, const Json& value) {
  if (value.is_object() && !negated.required.empty() && negated.properties.empty()) {
    std::string keys;
    for (const std::string& key : negated.required)
      keys += concat(keys.empty() ? "" : " together with ", quote(key));
    return {"not", "must not have " + keys};
  }
  return {"not", "a value that the schema under 'not' rejects", describe(value)};
}

}  // namespace

bool Evaluator::check_in_place(const Node& node, const Json& value, Seen* seen) {
  bool valid = true;
  for (const Node* part : node.all_of) {
    if (settles(evaluate(*part, value, seen), valid)) return false;
  }
  if (const auto& reference = node.dynamic_reference) {
    if (settles(evaluate(dynamic_target(reference->name, *reference->schema), value, seen), valid))
      return false;
  }
  if (!node.any_of.empty() && settles(check_any_of(node.any_of, value, seen), valid)) return false;
  if (!node.one_of.empty() && settles(check_one_of(node.one_of, value, seen), valid)) return false;
  if (node.condition != nullptr) {
    const Node* branch = probe(*node.condition, value, seen) ? node.then : node.otherwise;
    if (branch != nullptr && settles(evaluate(*branch, value, seen), valid)) return false;
  }
  for (const Property& dependent : node.dependent_schemas) {
    ++work_;
    if (value.contains(dependent.name) && settles(evaluate(*dependent.schema, value, seen), valid))
      return false;
  }
  if (node.negated == nullptr || !probe(*node.negated, value, nullptr)) return valid;
  return reject([&] { return forbidden_match(*node.negated, value); });
}

bool Evaluator::check_any_of(const Nodes& branches, const Json& value, Seen* seen) {
  bool matched = false;
  for (const Node* branch : branches) {
    matched = probe(*branch, value, seen) || matched;
    if (matched && seen == nullptr) break;
  }
  return matched || reject_branches(branches, value, seen);
}

bool Evaluator::check_one_of(const Nodes& branches, const Json& value, Seen* seen) {
  std::optional<std::size_t> matched;
  for (std::size_t i = 0; i < branches.size(); ++i) {
    if (!probe(*branches[i], value, seen)) continue;
    if (matched) {
      return reject([&] {
        return Finding{"oneOf", "a value that fits exactly one alternative",
                       concat("one that fits both alternative ", *matched + 1, " and ", i + 1)};
      });
    }
    matched = i;
  }
  return matched || reject_branches(branches, value, seen);
}

bool Evaluator::reject_branches(const Nodes& branches, const Json& value, Seen* seen) {
  if (findings_ == nullptr) return false;
  // With no branch to go by, calling the members unevaluated would only bury the cause.
  if (seen != nullptr) seen->assign(seen->size(), true);
  std::vector<Findings> attempts;
  attempts.reserve(branches.size());
  for (const Node* branch : branches) attempts.push_back(findings_of(*branch, value));
  for (Finding& finding : closest_branch(std::move(attempts), path_)) record(std::move(finding));
  return false;
}

bool Evaluator::probe(const Node& node, const Json& value, Seen* seen) {
  if (given_up_) return false;
  Findings* const findings = std::exchange(findings_, nullptr);
  Seen marked = seen != nullptr ? *seen : Seen();
  work_ += marked.size() / (8 * bytes_per_step);
  const bool passed = evaluate(node, value, seen != nullptr ? &marked : nullptr);
  if (passed && seen != nullptr) seen->swap(marked);
  findings_ = findings;
  return passed;
}

const Node& Evaluator::dynamic_target(std::string_view anchor, const Node& otherwise) {
  const Node* outermost = &otherwise;
  for (const Scope* scope = scope_; scope != nullptr; scope = scope->outer, ++work_) {
    const auto& anchors = scope->resource->dynamic_anchors;
    if (const auto found = anchors.find(anchor); found != anchors.end()) outermost = found->second;
  }
  return *outermost;
}

}  // namespace tenon::schema
