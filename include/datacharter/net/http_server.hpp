#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "datacharter/util/text.hpp"

namespace datacharter::net {

struct Incoming {
  std::string method;
  std::string path;  ///< Decoded.
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> headers;  ///< By lower-case name.
  std::string body;
  /// In place of `body`, for a request that `reads_own_body` picks. It passes the body on piece by piece, for as long
  /// as `take` gives true, and gives false unless it came to its end.
  std::function<bool(const std::function<bool(std::string_view)>& take)> read_body;

  std::string header(const std::string& name) const { return util::text_at(headers, name); }
};

struct Outgoing {
  int status = 200;
  std::string content_type;
  std::string body;
  std::map<std::string, std::string> headers;
  /// In place of `body`: sends the reply piece by piece. `send` gives false once the client has gone.
  std::function<void(const std::function<bool(std::string_view)>& send)> stream;
};

/// Serves on threads of its own, one request to a connection, for as long as it lives.
class HttpServer {
public:
  struct Options {
    std::string host = "127.0.0.1";
    int port = 0;  ///< 0 for any that is free.
    size_t threads = 32;
    size_t max_body_bytes = size_t{1} << 20;
    /// Picks the requests that are handled before their body is read. The handler sets the limit of those.
    std::function<bool(const Incoming&)> reads_own_body;
  };
  using Handler = std::function<Outgoing(const Incoming&)>;

  /// Throws when the address cannot be had.
  HttpServer(const Options& options, Handler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  /// Waits for the handlers and streams that are running.
  ~HttpServer();

  int port() const { return m_port; }

private:
  class Server;
  std::unique_ptr<Server> m_server;
  int m_port = 0;
};

}  // namespace datacharter::net
