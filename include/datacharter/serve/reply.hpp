#pragma once

#include <optional>
#include <string>

#include "datacharter/net/http_server.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/json.hpp"
#include "datacharter/util/text.hpp"

// What the API's routes have in common: replies, refusals, and the reading of a request's fields.
namespace datacharter::serve {

/// A request that is turned down with this HTTP status.
class Rejection : public Error {
public:
  Rejection(int status, const std::string& message) : Error(message), m_status(status) {}
  int status() const { return m_status; }

private:
  int m_status;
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

}  // namespace datacharter::serve
