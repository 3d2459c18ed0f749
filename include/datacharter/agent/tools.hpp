#pragma once

#include <string>
#include <vector>

#include "datacharter/data/governed_data.hpp"

namespace datacharter::agent {

/// What an agent can do with the governed data. Safe to call from many threads.
class Tools {
public:
  explicit Tools(data::GovernedData& data);

  /// JSON in OpenAI's form, which Ollama takes too.
  const std::string& definitions() const { return m_definitions; }
  const util::Strings& names() const { return m_names; }

  /// The text for the model, a mistake of its own included. An attempt at SQL is added to `queries`.
  std::string call(const record::ToolCall& call, std::vector<record::Query>& queries) const;

private:
  data::GovernedData& m_data;
  std::string m_definitions;
  util::Strings m_names;
};

}  // namespace datacharter::agent
