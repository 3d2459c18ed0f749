#include "datacharter/net/http_client.hpp"

#include <curl/curl.h>

#include <ctime>

#include "curl.hpp"
#include "datacharter/util/cancel.hpp"

namespace datacharter::net {

namespace {

constexpr size_t k_max_body_bytes = size_t{64} << 20;
constexpr long k_connect_seconds = 15;

size_t on_body(char* data, size_t /*size*/, size_t count, void* target) {
  std::string& body = static_cast<Response*>(target)->body;
  if (body.size() + count > k_max_body_bytes) return 0;
  body.append(data, count);
  return count;
}

size_t on_header(char* data, size_t /*size*/, size_t count, void* target) {
  const std::string_view line(data, count);
  if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    static_cast<Response*>(target)->headers[util::lower(line.substr(0, colon))] = util::trim(line.substr(colon + 1));
  }
  return count;
}

// libcurl's detailed messages can quote the address, so its fixed ones are used.
[[noreturn]] void fail(CURLcode code) {
  if (code == CURLE_WRITE_ERROR)
    throw TransportError(TransportError::Kind::broken, "the reply is larger than the limit of 64 MB");
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
    throw TransportError(TransportError::Kind::unreachable, std::string(k_unverified));
  }
  // Only connecting has a time limit of libcurl's.
  const bool unreachable = code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST ||
                           code == CURLE_COULDNT_RESOLVE_PROXY || code == CURLE_SSL_CONNECT_ERROR ||
                           code == CURLE_OPERATION_TIMEDOUT;
  throw TransportError(unreachable ? TransportError::Kind::unreachable : TransportError::Kind::broken,
                       curl_easy_strerror(code));
}

}  // namespace

std::optional<double> Response::retry_after() const {
  if (const auto milliseconds = util::parse_double(header("retry-after-ms")))
    return std::max(0.0, *milliseconds / 1000);
  const std::string value = header("retry-after");
  if (const auto seconds = util::parse_double(value)) return std::max(0.0, *seconds);
  const time_t date = curl_getdate(value.c_str(), nullptr);
  if (date < 0) return std::nullopt;
  return std::max(0.0, std::difftime(date, std::time(nullptr)));
}

HttpClient::HttpClient() : m_easy(new_transfer()) {
  m_multi = new_multi_handle();  // Only once the library has been started.
}

Response HttpClient::send(const Request& request, const std::function<bool(Response&)>& keep_waiting) {
  util::Strings lines = request.headers;
  // An empty Expect spares a large body a round trip.
  lines.emplace_back("Expect:");
  const auto headers = curl_list(lines);

  Response response;
  CURL* easy = m_easy.get();
  curl_easy_reset(easy);
  aim_transfer(easy, request.url);
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "datacharter");
  curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, k_connect_seconds);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &response);
  curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(easy, CURLOPT_HEADERDATA, &response);
  curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  if (!request.method.empty()) curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (!request.body.empty()) {
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body.data());
  }

  // With libcurl's easy interface, we could check for cancellation only once a second while a connection is silent.
  CURLM* multi = m_multi.get();
  curl_multi_add_handle(multi, easy);
  const auto remove = [multi](CURL* handle) { curl_multi_remove_handle(multi, handle); };
  const std::unique_ptr<CURL, decltype(remove)> transfer(easy, remove);
  for (int running = 1; curl_multi_perform(multi, &running) == CURLM_OK && running > 0;) {
    if (!request.is_cleanup) util::throw_if_cancelled();
    if (!keep_waiting(response)) throw TransportError(TransportError::Kind::abandoned, "no reply in time");
    curl_multi_poll(multi, nullptr, 0, static_cast<int>(util::k_cancel_poll.count()) * 2, nullptr);
  }
  int queued = 0;
  const CURLMsg* done = curl_multi_info_read(multi, &queued);
  if (!done || done->data.result != CURLE_OK) fail(done ? done->data.result : CURLE_RECV_ERROR);
  curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &response.status);
  return response;
}

}  // namespace datacharter::net
