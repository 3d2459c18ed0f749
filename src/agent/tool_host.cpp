#include "datacharter/agent/tool_host.hpp"

#include <utility>

#include "datacharter/util/random.hpp"

namespace datacharter::agent {

namespace {

std::string path_of(const std::string& token) {
  return "/mcp/" + token;
}

}  // namespace

struct ToolHost::Desk {
  explicit Desk(McpServer own_server) : server(std::move(own_server)) {}

  McpServer server;
  util::Cancellation cancellation;
  std::mutex busy;
  std::exception_ptr fault;
};

ToolHost::ToolHost()
    : m_server({.max_body_bytes = k_max_mcp_message_bytes},
               [this](const net::Incoming& request) { return serve(request); }) {}

std::shared_ptr<ToolHost::Desk> ToolHost::desk_at(const std::string& path) {
  const std::scoped_lock lock(m_mutex);
  const auto found = m_desks.find(path);
  return found == m_desks.end() ? nullptr : found->second;
}

net::Outgoing ToolHost::serve(const net::Incoming& request) {
  // A web page must not reach it, and only browsers send an Origin.
  if (!request.header("origin").empty()) return {.status = 403};
  const std::shared_ptr<Desk> desk = desk_at(request.path);
  if (!desk) return {.status = 404};
  // There is no stream of the server's own, and no session to end.
  if (request.method != "POST") return {.status = 405, .headers = {{"Allow", "POST"}}};

  std::unique_lock busy(desk->busy, std::defer_lock);
  if (!glance_at(request.body).is_ping) busy.lock();
  if (desk->cancellation.cancelled() || !desk_at(request.path)) return {.status = 404};
  const util::Cancellation::Scope scope(desk->cancellation);
  try {
    const auto [status, text] =
        desk->server.handle(request.body, [&](const std::string& name) { return request.header(name); });
    return {status, text.empty() ? "" : "application/json", text};
  } catch (const util::Cancelled&) {
    return {.status = 404};
  } catch (const std::exception&) {
    desk->fault = std::current_exception();
    desk->cancellation.cancel();
    return {.status = 500};
  }
}

ToolHost::Session::Session(ToolHost& host, McpServer server)
    : m_host(host), m_token(util::random_token()), m_desk(std::make_shared<Desk>(std::move(server))) {
  const std::scoped_lock lock(host.m_mutex);
  host.m_desks[path_of(m_token)] = m_desk;
}

ToolHost::Session::~Session() {
  shut();
}

std::string ToolHost::Session::url() const {
  return fmt::format("http://127.0.0.1:{}{}", m_host.m_server.port(), path_of(m_token));
}

void ToolHost::Session::renew(const std::function<void()>& change) {
  const std::scoped_lock busy(m_desk->busy);
  change();
  const std::scoped_lock lock(m_host.m_mutex);
  m_host.m_desks.erase(path_of(std::exchange(m_token, util::random_token())));
  m_host.m_desks[path_of(m_token)] = m_desk;
}

void ToolHost::Session::shut() {
  m_desk->cancellation.cancel();
  const std::scoped_lock busy(m_desk->busy);
  const std::scoped_lock lock(m_host.m_mutex);
  m_host.m_desks.erase(path_of(m_token));
}

void ToolHost::Session::close() {
  shut();
  if (m_desk->fault) std::rethrow_exception(m_desk->fault);
}

}  // namespace datacharter::agent
