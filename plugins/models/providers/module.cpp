#include "apis/api.hpp"
#include "embed.hpp"
#include "prompt/transcripts.hpp"
#include "step.hpp"
#include "tenon/tenon.hpp"

TENON_MODULE(module) {
  using namespace tenon::providers;
  module.state<Transcripts>();
  for (const Api* api : {&anthropic_api, &chat_api, &responses_api, &gemini_api}) {
    add_provider(module, *api);
    if (api->embeddings != nullptr) add_embedder(module, *api);
  }
}
