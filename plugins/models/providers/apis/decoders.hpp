#pragma once

#include <memory>

#include "answer/decoder.hpp"

namespace tenon::providers {

std::unique_ptr<Decoder> anthropic_decoder(const Toolbox& toolbox, OnDelta on_delta);
std::unique_ptr<Decoder> chat_decoder(const Toolbox& toolbox, OnDelta on_delta);
std::unique_ptr<Decoder> responses_decoder(const Toolbox& toolbox, OnDelta on_delta);
std::unique_ptr<Decoder> gemini_decoder(const Toolbox& toolbox, OnDelta on_delta);

}  // namespace tenon::providers
