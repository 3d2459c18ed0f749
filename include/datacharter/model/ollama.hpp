#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "datacharter/model/endpoint.hpp"
#include "datacharter/model/model.hpp"
#include "datacharter/workspace/settings.hpp"

namespace datacharter::model {

/// The server that OLLAMA_HOST means, read as Ollama reads it.
net::Url ollama_address(std::string_view host_setting);

struct OllamaSetup {
  std::string name;
  std::map<std::string, std::string> parameters;
  std::optional<workspace::Price> price;
  bool needs_tools = true;
  int context_size = 0;     ///< 0 fits it to the prompt.
  size_t prompt_bytes = 0;  ///< Of the longest system prompt.
  /// Asks whether to download a missing model.
  std::function<bool(const std::string& name)> may_pull;
  /// Shows a line that the next replaces; "" clears it.
  std::function<void(const std::string&)> show_status;
};

/// Checks the server and the model, and loads the model. Throws an Error with the fix when either will not do.
std::unique_ptr<Model> ollama_model(Endpoint& endpoint, const OllamaSetup& setup);

}  // namespace datacharter::model
