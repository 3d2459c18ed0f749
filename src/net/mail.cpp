#include "datacharter/net/mail.hpp"

#include <curl/curl.h>

#include "curl.hpp"
#include "datacharter/util/cancel.hpp"
#include "datacharter/util/clock.hpp"
#include "datacharter/util/random.hpp"
#include "datacharter/util/regex.hpp"

namespace datacharter::net {

namespace {

int give_up_if_cancelled(void* /*data*/, curl_off_t /*a*/, curl_off_t /*b*/, curl_off_t /*c*/, curl_off_t /*d*/) {
  return util::cancelled() ? 1 : 0;
}

long tls_for(const MailServer& server) {
  if (server.url.is_loopback()) return CURLUSESSL_NONE;
  return server.user.empty() && !server.url.has_credentials() ? CURLUSESSL_TRY : CURLUSESSL_ALL;
}

struct Delivery {
  std::string failure;
  bool refused = false;  ///< The server turned down an address.
};

Delivery deliver(const MailServer& server, const Mail& mail, const util::Strings& to, double seconds) {
  const auto recipients = curl_list(to);
  const std::string from = parse_mail_address(mail.from);
  const auto headers = curl_list({"Date: " + util::utc_now("%a, %d %b %Y %T +0000"), "From: " + from,
                                  "To: " + util::join(mail.to, ",\r\n "), "Subject: " + mail.subject,
                                  fmt::format("Message-ID: <{}{}>", util::random_token(), from.substr(from.find('@'))),
                                  "Auto-Submitted: auto-generated"});
  const auto transfer = new_transfer();
  CURL* easy = transfer.get();
  const std::unique_ptr<curl_mime, decltype(&curl_mime_free)> message(curl_mime_init(easy), curl_mime_free);
  const std::string body = util::replace_all(mail.body, "\n", "\r\n");
  curl_mimepart* part = curl_mime_addpart(message.get());
  curl_mime_data(part, body.data(), body.size());
  curl_mime_type(part, "text/plain; charset=utf-8");
  curl_mime_encoder(part, "quoted-printable");

  aim_transfer(easy, server.url);
  curl_easy_setopt(easy, CURLOPT_USE_SSL, tls_for(server));
  if (!server.user.empty()) {
    curl_easy_setopt(easy, CURLOPT_USERNAME, server.user.c_str());
    curl_easy_setopt(easy, CURLOPT_PASSWORD, server.password.c_str());
  }
  curl_easy_setopt(easy, CURLOPT_MAIL_FROM, from.c_str());
  curl_easy_setopt(easy, CURLOPT_MAIL_RCPT, recipients.get());
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(easy, CURLOPT_MIMEPOST, message.get());
  // To libcurl, 0 is no limit.
  curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, std::max(1L, static_cast<long>(seconds * 1000)));
  curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, give_up_if_cancelled);

  const CURLcode result = curl_easy_perform(easy);
  if (result == CURLE_OK) return {};
  if (result == CURLE_PEER_FAILED_VERIFICATION) return {std::string(k_unverified)};
  long reply = 0;
  curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &reply);
  if (reply < 400) return {curl_easy_strerror(result)};
  return {fmt::format("{} (the server replied {})", curl_easy_strerror(result), reply), result == CURLE_SEND_ERROR};
}

}  // namespace

std::string parse_mail_address(const std::string& text) {
  static const util::Regex address(R"(\A[A-Za-z0-9._%+'=-]{1,64}@[A-Za-z0-9.-]{1,255}\z)");
  if (!address.search(text)) throw Error("write a bare mail address, such as ana@example.com.");
  return text;
}

void send_mail(const MailServer& server, const Mail& mail, double seconds) {
  const auto started = util::Clock::now();
  const auto deliver_to = [&](const util::Strings& recipients) {
    return deliver(server, mail, recipients, seconds - util::seconds_since(started));
  };
  const Delivery to_all = deliver_to(util::map(mail.to, parse_mail_address));
  if (to_all.failure.empty()) return;
  if (!to_all.refused || mail.to.size() == 1) throw Error(to_all.failure);
  // If one address is refused, libcurl sends to none and does not say which it was. So each is tried alone.
  util::Strings failures;
  for (const auto& address : mail.to) {
    if (const Delivery to_one = deliver_to({address}); !to_one.failure.empty())
      failures.push_back(fmt::format("to {}: {}", address, to_one.failure));
  }
  if (!failures.empty()) throw Error(util::join(failures, "; "));
}

}  // namespace datacharter::net
