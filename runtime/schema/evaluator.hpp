// Runs a program over one value: first only to decide, and after a failure once more to explain.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "schema/explanation.hpp"
#include "schema/program.hpp"
#include "schema/schema.hpp"
#include "schema/uri.hpp"

namespace tenon::schema {

/// Good for one call of `accepts` or `explain`.
class Evaluator {
 public:
  Evaluator(const Program& program, const Json& instance) : program_(program), instance_(instance) {}

  bool accepts();
  /// For an instance that was not accepted: between one and `most` violations.
  std::vector<Violation> explain(std::size_t most);

 private:
  /// Which items or members, by position, some keyword has evaluated. Null unless `unevaluated*` asks.
  using Seen = std::vector<bool>;

  /// The resources entered on the way to the current node, innermost first.
  struct Scope {
    const Resource* resource;
    const Scope* outer;
  };

  // evaluator.cpp
  bool evaluate(const Node& node, const Json& value, Seen* seen);
  bool check_keywords(const Node& node, const Json& value, Seen* seen);
  bool check_choice(const Choice& choice, const Json& value);
  bool check_number(const NumberRule& rule, const Json& value);
  bool check_string(const Node& node, const std::string& text);
  bool check_count(const CountWords& words, CountRange range, std::size_t count);
  bool check_meta_schema(const Node& node, const Json& value);
  bool search(const Pattern& pattern, std::string_view text);
  bool extend_budget();
  bool give_up(std::string cause);
  void record(Finding finding);
  Findings findings_of(const Node& node, const Json& value);

  // containers.cpp
  bool check_array(const Node& node, const Json::array_t& items, Seen* seen);
  bool check_contains(const Node& node, const Json::array_t& items, Seen* seen);
  bool check_object(const Node& node, const Json& object, Seen* seen);
  bool check_member(const Node& node, const Json& object, const std::string& key, const Json& value,
                    bool& known);
  bool check_other_member(std::string_view keyword, const Node& node, const Node& rule, const Json& object,
                          const std::string& key, const Json& value);
  bool check_key(const Node& rule, const std::string& key);
  bool check_required(const Node& node, const Json::object_t& members);
  bool check_unevaluated(const Node& node, const Json& value, Seen* outer_seen);

  // branches.cpp
  bool check_in_place(const Node& node, const Json& value, Seen* seen);
  bool check_any_of(const Nodes& branches, const Json& value, Seen* seen);
  bool check_one_of(const Nodes& branches, const Json& value, Seen* seen);
  bool reject_branches(const Nodes& branches, const Json& value, Seen* seen);
  /// Evaluates without recording findings, and marks `seen` only on success.
  bool probe(const Node& node, const Json& value, Seen* seen);
  const Node& dynamic_target(std::string_view anchor, const Node& otherwise);

  /// Always false. Calls `make` only while explaining.
  template <class Make>
  bool reject(const Make& make) {
    if (findings_ != nullptr) record_made(make);
    return false;
  }
  /// Out of line, which keeps the strings out of the recursion's stack frames.
  template <class Make>
  [[gnu::noinline, gnu::cold]] void record_made(const Make& make) {
    record(make());
  }

  /// Folds one result into `valid`, and tells whether there is no point in checking more.
  bool settles(bool passed, bool& valid) const {
    if (passed) return false;
    valid = false;
    return findings_ == nullptr || findings_->size() >= most_ || given_up_;
  }

  /// Runs `check` for the member `key`.
  template <class Check>
  bool below(std::string_view key, const Check& check) {
    if (!explaining_) return check();
    const std::size_t size = path_.size();
    work_ += key.size() / bytes_per_step;
    append_token(path_, key);
    const bool passed = check();
    path_.resize(size);
    return passed;
  }
  template <class Check>
  bool below(std::size_t position, const Check& check) {
    return explaining_ ? below(std::to_string(position), check) : check();
  }
  template <class Check>
  bool below(const Check& check) {
    return check();
  }

  static constexpr std::size_t base_budget = 5'000'000;

  const Program& program_;
  const Json& instance_;
  const Scope* scope_ = nullptr;
  std::size_t depth_ = 0;
  std::size_t work_ = 0;
  std::size_t budget_ = base_budget;
  SearchBudget search_budget_;
  /// Once set, the instance is refused, whatever `not` or `if` makes of the failure.
  std::optional<Finding> given_up_;
  Json key_;  ///< The key that `propertyNames` is looking at.

  bool explaining_ = false;
  Findings* findings_ = nullptr;  ///< Null wherever a failure needs no explanation.
  std::size_t most_ = 0;
  std::string path_;
};

}  // namespace tenon::schema
