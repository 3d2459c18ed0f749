#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "datacharter/net/http_server.hpp"
#include "datacharter/util/text.hpp"

namespace datacharter::serve {

/// Each includes those before it.
enum class Scope : uint8_t { read, query, admin };

std::string name_of(Scope scope);

/// Who may call the server, and by what name.
class Access {
public:
  /// Takes the tokens from the environment, and makes an admin token if it has none.
  Access(const std::string& bound_host, util::Strings other_hosts);

  /// Empty when the environment gave the tokens.
  const std::string& made_token() const { return m_made_token; }
  bool is_loopback() const { return m_loopback; }

  /// Rejects a request that another site had a browser send.
  void check_origin(const net::Incoming& request) const;
  /// Rejects a request without a known token.
  Scope scope_of(const net::Incoming& request) const;

private:
  std::array<std::string, 3> m_tokens;  ///< By scope; empty for none.
  std::string m_made_token;
  util::Strings m_hosts;
  bool m_loopback;
};

/// As it is written in an address, where IPv6 takes brackets.
std::string address_host(const std::string& host);

}  // namespace datacharter::serve
