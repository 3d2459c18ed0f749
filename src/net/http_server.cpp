#include "datacharter/net/http_server.hpp"

#include <httplib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "datacharter/util/cancel.hpp"
#include "datacharter/util/clock.hpp"
#include "datacharter/util/error.hpp"
#include "datacharter/util/resources.hpp"

namespace datacharter::net {

namespace {

constexpr size_t k_most_clients = 256;
// In a burst, a client that is not slow must have the time to be read.
constexpr double k_safe_seconds = 1;

constexpr size_t k_large_body_bytes = size_t{1} << 20;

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

/// It takes no handler's place, since it goes at the client's pace.
Outgoing handle_while_reading(const HttpServer::Handler& handler, Incoming& request,
                              const httplib::ContentReader* read) {
  constexpr size_t k_most_discarded_bytes = size_t{128} << 20;
  // What is not wanted is read all the same, since a client that is cut off in mid-request sees no reply.
  const auto read_body = [&](const std::function<bool(std::string_view)>& take) {
    size_t discarded = 0;
    const auto receive = [&](const char* bytes, size_t size) {
      if (discarded > 0 || !take({bytes, size})) discarded += size;
      return discarded <= k_most_discarded_bytes;
    };
    return !read || ((*std::exchange(read, nullptr))(receive) && discarded == 0);
  };
  request.read_body = read_body;
  Outgoing reply = handler(request);
  read_body([](std::string_view /*piece*/) { return false; });
  return reply;
}

/// The library's stream on a socket, with its usual time limits. Its version 0.19 added two parameters.
template <typename Use>
void with_stream(socket_t socket, const Use& use) {
  constexpr time_t k_seconds = 5;
  if constexpr (requires { httplib::detail::process_client_socket(socket, k_seconds, 0, k_seconds, 0, use); }) {
    httplib::detail::process_client_socket(socket, k_seconds, 0, k_seconds, 0, use);
  } else {
    httplib::detail::process_client_socket(socket, k_seconds, 0, k_seconds, 0, 0, util::Clock::now(), use);
  }
}

}  // namespace

/// A thread for each of a server's clients, so that one that is slow to send its request holds up nobody. When there
/// are too many, the one that has been sending for longest makes way.
class ClientThreads {
public:
  /// `serve` is given a client's socket, which is closed after it.
  explicit ClientThreads(std::function<void(int socket)> serve);
  ClientThreads(const ClientThreads&) = delete;
  ClientThreads& operator=(const ClientThreads&) = delete;
  /// Drops the clients that are still sending, and waits for the rest.
  ~ClientThreads();

  /// Waits for room. For one thread at a time.
  void admit(int socket);
  /// Says that the calling thread's client has sent all of its request.
  void note_request_read();

private:
  struct Client {
    int socket;
    util::Clock::time_point admitted = util::Clock::now();
    bool sending = true;
    bool done = false;
    std::thread::id served_by;
    std::jthread thread;
  };

  void serve(Client& client);
  static void drop(Client& client);

  std::function<void(int)> m_serve;
  std::mutex m_mutex;
  std::condition_variable m_finished;
  std::list<Client> m_clients;  ///< The oldest is first.
};

ClientThreads::ClientThreads(std::function<void(int)> serve) : m_serve(std::move(serve)) {}

ClientThreads::~ClientThreads() {
  std::unique_lock lock(m_mutex);
  for (Client& client : m_clients) {
    if (client.sending) drop(client);
  }
  m_finished.wait(lock, [&] { return std::ranges::all_of(m_clients, &Client::done); });
}

void ClientThreads::drop(Client& client) {
  shutdown(client.socket, SHUT_RDWR);
  client.sending = false;
}

void ClientThreads::admit(int socket) {
  static const size_t most = std::min(k_most_clients, util::affordable_threads());
  std::unique_lock lock(m_mutex);
  for (;; m_finished.wait_for(lock, util::k_cancel_poll)) {
    m_clients.remove_if([](const Client& client) { return client.done; });
    if (m_clients.size() < most) break;
    const auto slowest = std::ranges::find_if(m_clients, &Client::sending);
    if (slowest != m_clients.end() && util::seconds_since(slowest->admitted) > k_safe_seconds) drop(*slowest);
  }
  Client& client = m_clients.emplace_back(Client{socket});
  lock.unlock();
  try {
    client.thread = std::jthread([this, &client] { serve(client); });
  } catch (const std::system_error&) {
    // With no thread to be had, clients are served in turn.
    serve(client);
  }
}

void ClientThreads::serve(Client& client) {
  std::unique_lock lock(m_mutex);
  client.served_by = std::this_thread::get_id();
  lock.unlock();
  try {
    m_serve(client.socket);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): only this client goes without a reply.
  }
  lock.lock();
  drop(client);
  close(client.socket);
  client.done = true;
  m_finished.notify_one();
}

void ClientThreads::note_request_read() {
  const std::scoped_lock lock(m_mutex);
  const auto own = std::ranges::find(m_clients, std::this_thread::get_id(), &Client::served_by);
  if (own != m_clients.end()) own->sending = false;
}

class HttpServer::Server : public httplib::Server {
public:
  explicit Server(size_t handlers) : m_free_handlers(handlers), m_room_for_bodies(static_cast<int>(handlers)) {}

  /// Null when too many are held already. Every client is read at once, so this bounds their memory.
  std::shared_ptr<void> hold_large_body() {
    const bool room = --m_room_for_bodies >= 0;
    const std::shared_ptr<void> place(this, [this](void*) { ++m_room_for_bodies; });
    return room ? place : nullptr;
  }

  /// For a request that has been read. Only so many are handled at once.
  Outgoing handle(const HttpServer::Handler& handler, const Incoming& request) {
    m_clients.note_request_read();
    std::unique_lock lock(m_mutex);
    m_handler_freed.wait(lock, [&] { return m_free_handlers > 0; });
    --m_free_handlers;
    lock.unlock();
    const std::shared_ptr<void> finish(nullptr, [this](void*) {
      const std::scoped_lock freeing(m_mutex);
      ++m_free_handlers;
      m_handler_freed.notify_one();
    });
    return handler(request);
  }

  void start() {
    // The library queues five connections, and a client past that waits a second to try again.
    ::listen(svr_sock_, SOMAXCONN);
    m_listener = std::jthread([this] { listen_after_bind(); });
    while (!is_running()) std::this_thread::yield();
  }

private:
  // The library's own pool would let a few slow clients take every thread.
  bool process_and_close_socket(socket_t socket) override {
    if (svr_sock_ == INVALID_SOCKET) return close(socket) == 0;
    m_clients.admit(socket);
    return true;
  }

  /// One request, and no more. Later versions of the library also take the two addresses, which no handler reads.
  template <typename Stream>
  bool answer(Stream& stream) {
    bool closed = false;
    if constexpr (requires { this->process_request(stream, true, closed, nullptr); }) {
      return this->process_request(stream, true, closed, nullptr);
    } else {
      return this->process_request(stream, "", 0, "", 0, true, closed, nullptr);
    }
  }

  std::mutex m_mutex;
  std::condition_variable m_handler_freed;
  size_t m_free_handlers;
  std::atomic<int> m_room_for_bodies;
  ClientThreads m_clients{
      [this](int socket) { with_stream(socket, [this](httplib::Stream& stream) { return answer(stream); }); }};
  std::jthread m_listener;
};

HttpServer::HttpServer(const Options& options, Handler handler) : m_server(std::make_unique<Server>(options.threads)) {
  const httplib::Server::HandlerWithContentReader serve =
      [server = m_server.get(), handler = std::move(handler), options](
          const httplib::Request& request, httplib::Response& response, const httplib::ContentReader& read) {
        Incoming incoming{request.method, request.path, {request.params.begin(), request.params.end()}};
        for (const auto& [name, value] : request.headers) incoming.headers.emplace(util::lower(name), value);
        // The library would compress at Brotli's highest level, which takes seconds for a megabyte.
        const_cast<httplib::Request&>(request).headers.erase("Accept-Encoding");
        const bool has_body = request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
        if (request.is_multipart_form_data()) return deliver({.status = 415}, response);
        if (options.reads_own_body && options.reads_own_body(incoming))
          return deliver(handle_while_reading(handler, incoming, has_body ? &read : nullptr), response);
        const size_t limit = options.max_body_bytes;
        std::shared_ptr<void> place;
        bool crowded = false;
        // The library's own limit does not cover a body that is chunked or compressed.
        const auto take = [&](const char* bytes, size_t size) {
          if (incoming.body.append(bytes, size).size() > limit) return false;
          if (place || incoming.body.size() <= k_large_body_bytes) return true;
          place = server->hold_large_body();
          crowded = !place;
          return !crowded;
        };
        if (has_body && !read(take)) {
          if (crowded) return deliver({.status = 503, .headers = {{"Retry-After", "5"}}}, response);
          return deliver({413, "application/json",
                          fmt::format(R"({{"error":"the body is past the limit of {} MB."}})", limit >> 20)},
                         response);
        }
        deliver(server->handle(handler, incoming), response);
      };
  const httplib::Server::Handler serve_bodiless = [serve](const httplib::Request& request,
                                                          httplib::Response& response) {
    serve(request, response, {[](const httplib::ContentReceiver&) { return true; }, nullptr});
  };
  m_server->Get(".*", serve_bodiless).Options(".*", serve_bodiless).Delete(".*", serve_bodiless);
  m_server->Post(".*", serve).Put(".*", serve).Patch(".*", serve).Delete(".*", serve);
  m_server->new_task_queue = [] { return new httplib::ThreadPool(1); };
  m_server->set_tcp_nodelay(true);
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
