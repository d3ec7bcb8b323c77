#include "apis/api.hpp"
#include "catalog/listing.hpp"
#include "concessions.hpp"
#include "embed.hpp"
#include "prompt/transcripts.hpp"
#include "step.hpp"
#include "tenon/tenon.hpp"
#include "transport/key.hpp"

TENON_MODULE(module) {
  using namespace tenon::providers;
  module.state<Transcripts>();
  module.state<Agreements>();
  module.state<PrintedKeys>();
  for (const Api* api : {&anthropic_api, &chat_api, &responses_api, &gemini_api, &vertex_anthropic_api}) {
    add_provider(module, *api);
    if (api->embeddings != nullptr) add_embedder(module, *api);
    if (api->catalog != nullptr) add_catalog(module, *api);
  }
}
