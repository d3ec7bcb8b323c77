// tenon model list

#include "contexts.hpp"
#include "contributions.hpp"

namespace tenon::model {
namespace {

struct Listing {
  std::optional<std::string> provider;
  static constexpr auto fields = tenon::fields(
      field("provider", &Listing::provider, "By default, those in the settings and those whose key is set")
          .positional());
};

struct Row {
  std::string model;
  std::optional<std::uint64_t> context_tokens;
  std::optional<std::uint64_t> max_output_tokens;
  std::optional<double> input_price;
  std::optional<double> output_price;
  static constexpr auto fields =
      tenon::fields(field("model", &Row::model, "PROVIDER:ID"), field("contextTokens", &Row::context_tokens),
                    field("maxOutputTokens", &Row::max_output_tokens),
                    field("inputPrice", &Row::input_price, "For a million tokens"),
                    field("outputPrice", &Row::output_price, "For a million tokens"));
};

/// The settings win over the server, as in a run.
Row row_for(const Offered& offered, const std::string& provider, const Traits& set) {
  Row row{concat(provider, ':', printable(offered.id)), offered.context_tokens, offered.max_output_tokens,
          offered.input_price, offered.output_price};
  if (set.context_tokens) row.context_tokens = set.context_tokens;
  if (set.max_output_tokens) row.max_output_tokens = set.max_output_tokens;
  if (set.prices) row.input_price = set.prices->input;
  if (set.prices) row.output_price = set.prices->output;
  return row;
}

Result<> add_rows(const Call& call, const std::string& provider, std::vector<Row>& rows) {
  TENON_TRY(any, resolve_name(call, provider + ":*"));
  TENON_TRY(catalog, catalog_of(call, any, "", {.timeout_ms = 15'000}));
  if (catalog.failure) return fail(Code::unavailable, catalog.failure->message, catalog.failure->hint);
  std::ranges::sort(catalog.models, {}, &Offered::id);
  const Json& settings = member(call.instance().setting("providers"), provider);
  for (const Offered& offered : catalog.models) {
    TENON_TRY(traits, traits_in(settings, offered.id));
    rows.push_back(row_for(offered, provider, traits));
  }
  return {};
}

Result<std::vector<Row>> list_models(const Listing& wanted, Call& call) {
  TENON_TRY(in_use, providers_in_use(call));
  const auto providers = wanted.provider ? std::vector{*wanted.provider} : in_use;
  if (providers.empty()) {
    return fail(Code::validation, "no provider is set up",
                "Export a key such as ANTHROPIC_API_KEY, or name a provider: tenon model list ollama");
  }
  std::vector<Row> rows;
  std::vector<Error> faults;
  for (const std::string& provider : providers) {
    if (auto added = add_rows(call, provider, rows); !added) faults.push_back(std::move(added.error()));
    TENON_CHECK(call.proceed());
  }
  const bool all_failed = faults.size() == providers.size();
  for (const Error& fault : std::span(faults).subspan(all_failed ? 1 : 0)) call.log_warning(fault.message);
  if (all_failed) return fail(faults[0]);
  return rows;
}

}  // namespace

void add_list_verb(Module& module) {
  module.verb("model list", "List a provider's models, with their limits and prices", list_models)
      .read_only();
}

}  // namespace tenon::model
