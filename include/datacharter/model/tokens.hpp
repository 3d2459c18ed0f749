#pragma once

#include <string_view>

namespace datacharter::model {

/// What a text adds to a request. An estimate, since each model has its own tokenizer.
constexpr size_t estimate_tokens(std::string_view text) {
  constexpr size_t k_bytes_per_token = 4;
  return (text.size() + k_bytes_per_token - 1) / k_bytes_per_token;
}

}  // namespace datacharter::model
