// The `models` module: what a provider's server says about its models.
#pragma once

#include "tenon/contracts/model.hpp"

namespace tenon::model {

struct Measuring {
  std::string model;
  bool fresh = false;
  static constexpr auto fields =
      tenon::fields(field("model", &Measuring::model, "PROVIDER:ID"),
                    field("fresh", &Measuring::fresh, "Asks the server even if its last answer is recent"));
};

/// As `resolve`, but where neither the settings nor a recent answer give the context's size, it asks the
/// server, for a few seconds at most. A server that does not say is no error.
inline constexpr Service<Measuring, Facts> measure{"models.measure",
                                                   "A model's facts, with its server's limit on the context"};

struct Offered {
  std::string id;
  std::optional<std::uint64_t> context_tokens;
  std::optional<std::uint64_t> max_output_tokens;
  std::optional<double> input_price;
  std::optional<double> output_price;
  bool unloaded = false;

  static constexpr auto fields = tenon::fields(
      field("id", &Offered::id), field("contextTokens", &Offered::context_tokens, "As it is served now"),
      field("maxOutputTokens", &Offered::max_output_tokens),
      field("inputPrice", &Offered::input_price, "For a million tokens"),
      field("outputPrice", &Offered::output_price, "For a million tokens"),
      field("unloaded", &Offered::unloaded, "The server will know the context's size once it has loaded it"));
};

struct Catalog {
  std::vector<Offered> models;
  std::optional<Failure> failure;
  static constexpr auto fields =
      tenon::fields(field("models", &Catalog::models).defaulted(), field("failure", &Catalog::failure));
};

struct Patience {
  std::uint32_t timeout_ms = 0;
  static constexpr auto fields = tenon::fields(field("timeoutMs", &Patience::timeout_ms, "For each request"));
};

/// A contribution of this kind is `Result<Catalog>(const Asked<Patience>&, Call&)`, named after its API. With
/// an empty `id` it gives all models, and otherwise at most the one that a step with that ID would reach.
inline constexpr std::string_view catalog_kind = "modelCatalog";

}  // namespace tenon::model
