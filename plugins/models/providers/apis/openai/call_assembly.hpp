// Builds calls from the fragments of a Chat Completions stream. OpenAI gives each call an index, and its id
// and name once. Other servers leave out, repeat or change any of the three, so all count as evidence.
#pragma once

#include "prompt/toolbox.hpp"

namespace tenon::providers {

struct CallFragment {
  std::optional<std::uint64_t> index;
  std::string_view id;
  std::string_view name;
  std::string arguments;
  const Json& extra_content;
};

class CallAssembly {
 public:
  explicit CallAssembly(const Toolbox& toolbox) : toolbox_(toolbox) {}

  void add(const CallFragment& fragment);
  bool empty() const { return drafts_.empty(); }
  /// Without the calls that the server only repeated.
  std::vector<Part> finish();

 private:
  struct Draft {
    std::optional<std::uint64_t> index;
    std::string id;
    std::string name;
    /// The arguments if the fragments are consecutive, and if some of them start over.
    std::string joined;
    std::string restarted;
    Json extra_content;

    void add_arguments(const std::string& more);
    bool whole() const;
    const std::string& arguments() const;
  };

  Draft* nearest(const CallFragment& fragment);
  bool continues(const Draft& draft, const CallFragment& fragment) const;

  const Toolbox& toolbox_;
  std::vector<Draft> drafts_;
};

}  // namespace tenon::providers
