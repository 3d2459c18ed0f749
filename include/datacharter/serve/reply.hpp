#pragma once

#include <nlohmann/json.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "datacharter/net/http_server.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/json.hpp"
#include "datacharter/util/text.hpp"

// What the API's routes have in common: replies, refusals, the reading of a request's fields, and who may ask.
namespace datacharter::serve {

/// A request that is turned down with this HTTP status.
class Rejection : public Error {
public:
  /// `details` are members for the reply to have beside `error`.
  Rejection(int status, const std::string& message, Json details = Json::object())
      : Error(message), m_status(status), m_details(std::move(details)) {}
  int status() const { return m_status; }
  const Json& details() const { return m_details; }

private:
  int m_status;
  Json m_details;
};

net::Outgoing json_reply(const Json& body, int status = 200);

/// The body's JSON object; an empty body is an empty one. Rejects any key outside `known`.
Json fields_of(const net::Incoming& request, const util::Strings& known);

// Each rejects a value of another type, or past its cap. A field that is absent or null is empty.
std::string text_field(const Json& fields, const std::string& key, size_t most_bytes);
util::Strings names_field(const Json& fields, const std::string& key, size_t most_names);
/// A number or a boolean, spelt as a flag's value would be.
std::optional<std::string> scalar_field(const Json& fields, const std::string& key);

size_t query_count(const net::Incoming& request, const std::string& key, size_t usual, size_t most);

enum class Scope : uint8_t { read, query, write, admin };

std::string name_of(Scope scope);
/// Admin includes every scope, and every scope includes read. Someone who may upload need not see evidence.
inline bool includes(Scope held, Scope needed) {
  return held == needed || held == Scope::admin || needed == Scope::read;
}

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
  std::array<std::string, 4> m_tokens;  ///< By scope; empty for none.
  std::string m_made_token;
  util::Strings m_hosts;
  bool m_loopback;
};

/// As it is written in an address, where IPv6 takes brackets.
std::string address_host(const std::string& host);

}  // namespace datacharter::serve
