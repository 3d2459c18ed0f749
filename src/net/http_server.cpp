#include "datacharter/net/http_server.hpp"

#include <httplib.h>

#include <thread>

#include "datacharter/util/error.hpp"
#include "datacharter/util/text.hpp"

namespace datacharter::net {

namespace {

void deliver(Outgoing outgoing, httplib::Response& response) {
  response.status = outgoing.status;
  for (const auto& [name, value] : outgoing.headers) response.set_header(name, value);
  if (!outgoing.stream) {
    if (!outgoing.content_type.empty()) response.set_content(outgoing.body, outgoing.content_type);
    return;
  }
  response.set_chunked_content_provider(
      outgoing.content_type, [stream = std::move(outgoing.stream)](size_t /*offset*/, httplib::DataSink& sink) {
        try {
          stream([&](std::string_view piece) { return sink.write(piece.data(), piece.size()); });
        } catch (const std::exception&) {
          return false;
        }
        sink.done();
        return true;
      });
}

}  // namespace

class HttpServer::Server : public httplib::Server {
public:
  void start() {
    // The library queues five connections, and a client past that waits a second to try again.
    ::listen(svr_sock_, SOMAXCONN);
    m_listener = std::jthread([this] { listen_after_bind(); });
    while (!is_running()) std::this_thread::yield();
  }

private:
  std::jthread m_listener;
};

HttpServer::HttpServer(const Options& options, Handler handler) : m_server(std::make_unique<Server>()) {
  const httplib::Server::HandlerWithContentReader serve =
      [handler = std::move(handler), limit = options.max_body_bytes](
          const httplib::Request& request, httplib::Response& response, const httplib::ContentReader& read) {
        Incoming incoming{request.method, request.path, {request.params.begin(), request.params.end()}};
        for (const auto& [name, value] : request.headers) incoming.headers.emplace(util::lower(name), value);
        // The library would compress at Brotli's highest level, which takes seconds for a megabyte.
        const_cast<httplib::Request&>(request).headers.erase("Accept-Encoding");
        const bool has_body = request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
        if (request.is_multipart_form_data()) return deliver({.status = 415}, response);
        // The library's own limit does not cover a body that is chunked or compressed.
        if (has_body &&
            !read([&](const char* bytes, size_t size) { return incoming.body.append(bytes, size).size() <= limit; }))
          return deliver({413, "application/json",
                          fmt::format(R"({{"error":"the body is past the limit of {} MB."}})", limit >> 20)},
                         response);
        deliver(handler(incoming), response);
      };
  const httplib::Server::Handler serve_bodiless = [serve](const httplib::Request& request,
                                                          httplib::Response& response) {
    serve(request, response, {[](const httplib::ContentReceiver&) { return true; }, nullptr});
  };
  m_server->Get(".*", serve_bodiless).Options(".*", serve_bodiless).Delete(".*", serve_bodiless);
  m_server->Post(".*", serve).Put(".*", serve).Patch(".*", serve).Delete(".*", serve);
  m_server->new_task_queue = [threads = options.threads] { return new httplib::ThreadPool(threads); };
  // An idle connection would hold one of the threads.
  m_server->set_keep_alive_max_count(1).set_keep_alive_timeout(2).set_tcp_nodelay(true);
  // By default, a second server could share the port and take half of the requests.
  m_server->set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });

  m_port = options.port == 0 ? m_server->bind_to_any_port(options.host)
                             : (m_server->bind_to_port(options.host, options.port) ? options.port : -1);
  if (m_port < 0) throw Error("cannot listen on {}:{}. Is the port in use?", options.host, options.port);
  m_server->start();
}

HttpServer::~HttpServer() {
  m_server->stop();
}

}  // namespace datacharter::net
