#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdint>
#include <thread>

#include "datacharter/util/clock.hpp"
#include "datacharter/util/regex.hpp"
#include "support/fixture.hpp"

namespace datacharter::test {

inline const std::string k_read = "read-token-0123456789";
inline const std::string k_query = "query-token-0123456789";
inline const std::string k_write = "write-token-0123456789";
inline const std::string k_admin = "admin-token-0123456789";

using Headers = std::map<std::string, std::string>;

struct Reply {
  int status = 0;
  std::string head;
  std::string body;  ///< A stream's is still in its chunks.
  Json json;
};

/// One request on a socket of its own, so that any method, path and header can be sent as it is.
class Exchange {
public:
  Exchange(int port, const std::string& method, const std::string& target, Headers headers,
           const std::string& body = "")
      : m_socket(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(static_cast<uint16_t>(port)), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const timeval patience{.tv_sec = 30};
    setsockopt(m_socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    REQUIRE(connect(m_socket, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0);
    headers.emplace("Host", fmt::format("127.0.0.1:{}", port));
    std::string text = fmt::format("{} {} HTTP/1.1\r\nContent-Length: {}\r\n", method, target, body.size());
    for (const auto& [name, value] : headers) text += fmt::format("{}: {}\r\n", name, value);
    text += "\r\n" + body;
    send(m_socket, text.data(), text.size(), MSG_NOSIGNAL);
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { close(m_socket); }

  /// Reads to the end, or until the text has come.
  Reply read(const std::string& until = "") {
    std::array<char, 4096> piece{};
    while (until.empty() || !util::contains(m_received, until)) {
      const ssize_t size = recv(m_socket, piece.data(), piece.size(), 0);
      if (size <= 0) break;
      m_received.append(piece.data(), size);
    }
    const size_t gap = m_received.find("\r\n\r\n");
    REQUIRE(gap != std::string::npos);
    const std::string body = m_received.substr(gap + 4);
    return {std::stoi(m_received.substr(9)), m_received.substr(0, gap), body, util::parse_json(body)};
  }

private:
  int m_socket;
  std::string m_received;
};

template <typename Condition>
void eventually(Condition holds) {
  const auto end = util::seconds_from_now(30);
  while (!holds()) {
    REQUIRE(util::Clock::now() < end);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

/// `datacharter serve` on a fixture's workspace, with a token for each scope unless `with_tokens` is false.
class Served {
public:
  explicit Served(const Fixture& fixture, Strings flags = {}, bool with_tokens = true)
      : process(command(fixture, std::move(flags)), environment(fixture, with_tokens)) {
    process.await("Ctrl-C", 1);
    port = std::stoi(util::Regex(R"(:(\d+)/)").search(process.output()).value()[1]);
  }

  Process process;
  int port = 0;

  Exchange open(const std::string& method, const std::string& route, const Json& body = {},
                const std::string& token = k_admin) const {
    return {port,
            method,
            "/api/evals" + route,
            {{"Authorization", "Bearer " + token}},
            body.is_null() ? "" : util::dump(body)};
  }
  Reply call(const std::string& method, const std::string& route, const Json& body = {},
             const std::string& token = k_admin) const {
    Reply reply = open(method, route, body, token).read();
    UNSCOPED_INFO(method << " " << route << ": " << (reply.json.is_object() ? reply.body.substr(0, 500) : ""));
    return reply;
  }
  Json get(const std::string& route) const { return call("GET", route).json; }

  Reply send_part(const std::string& upload, size_t part, const std::string& bytes,
                  const std::string& token = k_write) const {
    const std::string target = fmt::format("/api/evals/upload/{}/parts/{}", upload, part);
    return Exchange(port, "PUT", target, {{"Authorization", "Bearer " + token}}, bytes).read();
  }
  /// Gives the id of an upload that has all its parts, and is yet to be completed.
  std::string upload(const std::string& bytes) const {
    const Reply begun = call("POST", "/upload/initiate", {{"name", "set.zip"}, {"size", bytes.size()}}, k_write);
    const std::string id = util::text_of(begun.json, "upload_id");
    REQUIRE(send_part(id, 1, bytes).status == 200);
    return id;
  }

  /// Gives the run's route.
  std::string start(const Json& order = {}) const {
    const Reply reply = call("POST", "/runs", order);
    REQUIRE(reply.status == 202);
    return "/runs/" + util::text_of(reply.json, "id");
  }
  Json finished(const std::string& run) const {
    eventually([&] { return util::text_of(open("GET", run + "/progress").read().json, "status") != "running"; });
    return get(run);
  }

private:
  static Strings command(const Fixture& fixture, Strings flags) {
    flags.insert(flags.begin(), {DATACHARTER_BINARY, "serve", fixture.folder.path().string(), "--port", "0"});
    return flags;
  }
  static Environment environment(const Fixture& fixture, bool with_tokens) {
    Environment all = fixture.environment;
    if (with_tokens)
      all.insert({{"DATACHARTER_TOKEN_READ", k_read},
                  {"DATACHARTER_TOKEN_QUERY", k_query},
                  {"DATACHARTER_TOKEN_WRITE", k_write},
                  {"DATACHARTER_TOKEN_ADMIN", k_admin}});
    return all;
  }
};

}  // namespace datacharter::test
