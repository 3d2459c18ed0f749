#include "datacharter/serve/server.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/report/json_parts.hpp"
#include "editor.hpp"

namespace datacharter::serve {

namespace {

// Room for the largest file, with its quotes and line ends escaped.
constexpr size_t k_most_body_bytes = 2 * k_most_file_bytes;

const std::map<std::string, std::string> k_headers = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
     "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
};

/// Files keep their paths under src/, so that the modules' imports hold both there and here.
net::Outgoing page_file(const net::Incoming& request) {
  static const std::map<std::string, std::string> types = {
      {".html", "text/html"}, {".js", "text/javascript"}, {".css", "text/css"}, {".svg", "image/svg+xml"}};
  const std::filesystem::path path = request.path == "/" ? "/serve/web/index.html" : request.path;
  const bool is_shared = path.parent_path() == "/report/web";
  if ((is_shared || path.parent_path() == "/serve/web") && util::is_one_of(request.method, {"GET", "HEAD"})) {
    for (const util::EmbeddedFile& file : is_shared ? report::web_files() : page_files()) {
      if (file.path == path.filename().string())
        return {200, types.at(path.extension()) + "; charset=utf-8", std::string(file.content)};
    }
  }
  throw Rejection(404, "there is no such page.");
}

/// A part of an upload goes straight to disk, and only once its token is known.
bool is_upload_part(const net::Incoming& request) {
  return request.method == "PUT" && request.path.starts_with(fmt::format("{}/upload/", k_api_root));
}

int status_of(intake::Refusal::Kind kind) {
  using enum intake::Refusal::Kind;
  static const std::map<intake::Refusal::Kind, int> statuses = {{malformed, 400}, {unknown, 404},     {conflict, 409},
                                                                {too_large, 413}, {bad_archive, 422}, {no_room, 507}};
  return statuses.at(kind);
}

/// Frees the disk of expired uploads, whether or not anyone asks about them.
void sweep_uploads(const std::stop_token& stop, const intake::Uploads& uploads) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  for (std::condition_variable_any stopped; !stop.stop_requested();) {
    try {
      uploads.remove_expired();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): what is left is tried again in a minute.
    }
    stopped.wait_for(lock, stop, std::chrono::minutes(1), [] { return false; });
  }
}

}  // namespace

Server::Server(const Options& options)
    : m_host(options.host),
      m_access(options.host, options.other_hosts),
      m_service(options.request, m_access.is_loopback()),
      m_sweeper(sweep_uploads, std::cref(m_service.uploads)),
      m_http({.host = options.host,
              .port = options.port,
              .max_body_bytes = k_most_body_bytes,
              .reads_own_body = is_upload_part},
             [this](const net::Incoming& request) {
               net::Outgoing reply = answer(request);
               reply.headers.insert(k_headers.begin(), k_headers.end());
               if (reply.status == 401) reply.headers["WWW-Authenticate"] = "Bearer";
               if (reply.status == 429) reply.headers["Retry-After"] = "5";
               return reply;
             }) {}

std::string Server::link() const {
  const std::string host = util::is_one_of(m_host, {"0.0.0.0", "::"}) ? "localhost" : address_host(m_host);
  // A browser sends what follows # to no server.
  const std::string& token = m_access.made_token();
  return fmt::format("http://{}:{}/{}", host, m_http.port(), token.empty() ? "" : "#token=" + token);
}

net::Outgoing Server::answer(const net::Incoming& request) {
  try {
    m_access.check_origin(request);
    if (!request.path.starts_with(k_api_root)) return page_file(request);
    return answer_api(m_service, request, m_access.scope_of(request));
  } catch (const Rejection& rejection) {
    Json body = {{"error", rejection.what()}};
    body.update(rejection.details());
    return json_reply(body, rejection.status());
  } catch (const intake::Refusal& refusal) {
    return json_reply({{"error", refusal.what()}}, status_of(refusal.kind()));
  } catch (const std::exception& error) {
    return json_reply({{"error", error.what()}}, 500);
  }
}

}  // namespace datacharter::serve
