#pragma once

#include <string>

#include "datacharter/net/url.hpp"

namespace datacharter::net {

struct MailServer {
  Url url;  ///< smtp:// or smtps://
  std::string user;
  std::string password;
};

struct Mail {
  std::string from;
  util::Strings to;
  std::string subject;  ///< One line of ASCII.
  std::string body;
};

/// The text, if it is a bare address such as ana@example.com, which is safe in a header. Otherwise it throws.
std::string parse_mail_address(const std::string& text);

/// Credentials leave this machine only over TLS. No error quotes them, or the server's address.
void send_mail(const MailServer& server, const Mail& mail, double seconds);

}  // namespace datacharter::net
