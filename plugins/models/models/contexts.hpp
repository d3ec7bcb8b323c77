// The size of each model's context, as its server gives it. Answers are kept on disk, and so is silence.
#pragma once

#include <mutex>

#include "resolution.hpp"
#include "tenon/contracts/model_catalog.hpp"

namespace tenon::model {

/// All models for an empty `id`. An API that has no catalog gives a failure.
Result<Catalog> catalog_of(const Call& call, const Resolved& model, const std::string& id, Patience patience);

class Contexts {
 public:
  /// What the server last said, however long ago. It contacts nothing.
  std::optional<std::uint64_t> remembered(const Call& call, const Resolved& model);
  /// Asks the server, unless `fresh` is false and it was asked lately.
  Result<std::optional<std::uint64_t>> served(const Call& call, const Resolved& model, bool fresh);

 private:
  struct Entry {
    std::optional<std::uint64_t> tokens;
    std::int64_t until_ms = 0;
    static constexpr auto fields =
        tenon::fields(field("tokens", &Entry::tokens), field("untilMs", &Entry::until_ms));
  };
  Entry entry_of(const Call& call, const Resolved& model);

  std::mutex mutex_;
  std::map<std::string, Entry> known_;
};

}  // namespace tenon::model
