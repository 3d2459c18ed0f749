#pragma once

#include "datacharter/workspace/charter.hpp"

namespace datacharter::workspace {

/// What a type of server takes under `connection` and `credentials`.
struct ServerKeys {
  util::Strings required;
  util::Strings optional;
  util::Strings ssl_modes = {"disable", "prefer", "require", "verify-ca", "verify-full"};

  util::Strings all() const;
};

ServerKeys server_keys(SourceType type);
/// Whether the key's value must be a `${NAME}`.
bool is_credential(const std::string& key);

}  // namespace datacharter::workspace
