#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "datacharter/model/pacer.hpp"
#include "datacharter/net/http_client.hpp"
#include "datacharter/util/secrets.hpp"

namespace datacharter::model {

struct Vendor;

/// A server, its credentials and the pace that it allows. All of a run's models that it serves share one.
class Endpoint {
public:
  struct Options {
    net::Url base;
    const Vendor* vendor = nullptr;  ///< Null for an agent's own service.
    std::string key;
    util::Strings headers;  ///< "Name: value"
    util::Strings other_secrets;
    size_t first_window = 1;
    size_t most_at_once = 1;
    int retries = 0;
    int spare_retries = 0;  ///< For a request that fails while others get through.
    bool stream = false;
    /// If set, each request gets a new connection, since libcurl silently repeats one whose reused connection dies.
    bool requests_have_effects = false;
  };

  explicit Endpoint(Options options);

  const Options& options() const { return m_options; }
  /// Those that carry no credential.
  const util::Strings& plain_headers() const { return m_plain_headers; }
  Pacer& pacer() { return m_pacer; }

  /// One request, unpaced and not retried. An empty body makes it a GET. The user's headers replace any in `usual`.
  net::Response send(std::string_view path, std::string body, const std::function<bool(net::Response&)>& keep_waiting,
                     util::Strings usual = {});

  /// A server's message with every credential taken out, on one short line.
  std::string safe_message(std::string_view text) const;
  const util::Secrets& secrets() const { return m_secrets; }

  /// Records that a request had to be changed from what was asked for.
  void add_note(const std::string& note);
  util::Strings notes() const;

private:
  Options m_options;
  util::Secrets m_secrets;
  util::Strings m_plain_headers;
  util::Secrets m_unshown;  ///< Those, and what is only perhaps secret, which is kept out of messages alone.
  Pacer m_pacer;

  mutable std::mutex m_mutex;
  std::vector<net::HttpClient> m_idle;
  util::Strings m_notes;
};

}  // namespace datacharter::model
