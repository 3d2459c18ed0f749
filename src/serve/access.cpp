
#include <arpa/inet.h>

#include "datacharter/net/url.hpp"
#include "datacharter/serve/reply.hpp"
#include "datacharter/util/process.hpp"
#include "datacharter/util/random.hpp"

namespace datacharter::serve {

namespace {

constexpr std::array k_variables = {"DATACHARTER_TOKEN_READ", "DATACHARTER_TOKEN_QUERY", "DATACHARTER_TOKEN_WRITE",
                                    "DATACHARTER_TOKEN_ADMIN"};
constexpr size_t k_shortest_exposed_token = 16;

bool is_numeric(const std::string& host) {
  in6_addr address{};
  if (!host.starts_with('[')) return inet_pton(AF_INET, host.c_str(), &address) == 1;
  return host.ends_with(']') && inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &address) == 1;
}

bool names_loopback(const std::string& host) {
  return host == "localhost" || (is_numeric(host) && net::Url("http://" + host).is_loopback());
}

std::string without_port(const std::string& host) {
  const size_t last = host.find_last_not_of("0123456789");
  return last != std::string::npos && host[last] == ':' ? host.substr(0, last) : host;
}

/// Takes as long wherever the two differ.
bool is_same_token(std::string_view given, std::string_view token) {
  size_t difference = given.size() ^ token.size();
  for (size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ token[i % token.size()]);
  return difference == 0;
}

}  // namespace

std::string name_of(Scope scope) {
  return std::array{"read", "query", "write", "admin"}.at(static_cast<size_t>(scope));
}

std::string address_host(const std::string& host) {
  return util::has(host, ':') ? "[" + host + "]" : host;
}

Access::Access(const std::string& bound_host, util::Strings other_hosts)
    : m_hosts(std::move(other_hosts)), m_loopback(names_loopback(util::lower(address_host(bound_host)))) {
  m_hosts.push_back(address_host(bound_host));
  for (std::string& host : m_hosts) host = without_port(util::lower(host));

  for (size_t i = 0; i < k_variables.size(); ++i) {
    const std::string token(util::trim(util::environment(k_variables[i])));
    if (token.empty()) continue;
    if (std::ranges::any_of(token, [](unsigned char c) { return c <= ' ' || c > '~' || c == '%'; }))
      throw Error("{} may hold only printable ASCII, without spaces or %.", k_variables[i]);
    if (util::has(m_tokens, token)) throw Error("{} is also another scope's token. Give each its own.", k_variables[i]);
    if (!m_loopback && token.size() < k_shortest_exposed_token)
      throw Error("{} needs at least {} characters on a network address.", k_variables[i], k_shortest_exposed_token);
    m_tokens[i] = token;
  }
  if (std::ranges::all_of(m_tokens, &std::string::empty)) m_tokens.back() = m_made_token = util::random_token();
}

void Access::check_origin(const net::Incoming& request) const {
  const std::string host = util::lower(request.header("host"));
  const std::string name = without_port(host);
  // Only a name can be pointed at this machine by someone else.
  if (!names_loopback(name) && !util::has(m_hosts, name) && (m_loopback || !is_numeric(name)))
    throw Rejection(403, "this server does not answer to that host name. Start it with --allow-host NAME.");
  const std::string origin = util::lower(request.header("origin"));
  if (request.headers.contains("origin") && origin != "http://" + host && origin != "https://" + host)
    throw Rejection(403, "requests from another site are refused.");
}

Scope Access::scope_of(const net::Incoming& request) const {
  constexpr std::string_view k_scheme = "bearer ";
  const std::string header = request.header("authorization");
  if (util::lower(header).starts_with(k_scheme)) {
    const std::string_view given = util::trim(std::string_view(header).substr(k_scheme.size()));
    for (size_t i = 0; i < m_tokens.size(); ++i) {
      if (!m_tokens[i].empty() && is_same_token(given, m_tokens[i])) return static_cast<Scope>(i);
    }
  }
  throw Rejection(401, "this needs a valid token, sent as 'Authorization: Bearer TOKEN'.");
}

}  // namespace datacharter::serve
