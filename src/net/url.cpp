#include "datacharter/net/url.hpp"

#include <curl/curl.h>

#include <memory>

#include "datacharter/util/error.hpp"

namespace datacharter::net {

Url::Url(const std::string& text, const std::string& scheme) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which, const std::string& before = "") {
    char* value = nullptr;
    curl_url_get(url.get(), which, &value, 0);
    const std::unique_ptr<char, decltype(&curl_free)> owner(value, curl_free);
    return value ? before + value : "";
  };
  if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) == CURLUE_OK) m_scheme = part(CURLUPART_SCHEME);
  if (m_scheme != scheme && m_scheme != scheme + "s")
    throw Error("it is not an address that starts with {0}:// or {0}s://", scheme);
  m_credentials = part(CURLUPART_USER) + part(CURLUPART_PASSWORD, ":");
  if (!m_credentials.empty()) m_credentials += '@';
  m_host = part(CURLUPART_HOST);
  m_port = part(CURLUPART_PORT, ":");
  m_path = part(CURLUPART_PATH);
  for (; m_path.ends_with('/'); m_path.pop_back()) m_end += '/';
  m_query = part(CURLUPART_QUERY, "?");
  m_secrets = {part(CURLUPART_PASSWORD)};
  for (const auto& pair : util::split(part(CURLUPART_QUERY), '&')) {
    if (!pair.starts_with("api-version=")) m_secrets.push_back(pair.substr(pair.find('=') + 1));
  }
}

Url Url::with_path(std::string_view path) const {
  Url longer = *this;
  longer.m_path += path;
  longer.m_end.clear();
  return longer;
}

bool Url::is_loopback() const {
  const bool numeric = m_host.find_first_not_of("0123456789.") == std::string::npos;
  return util::same_name(m_host, "localhost") || m_host == "[::1]" || (numeric && m_host.starts_with("127."));
}

}  // namespace datacharter::net
