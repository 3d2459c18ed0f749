#include <nlohmann/json.hpp>

#include "routes.hpp"

namespace datacharter::serve {

namespace {

/// {case} and {name} may hold slashes, which their routes then judge.
bool matches(std::string_view pattern, std::string_view path, util::Strings& parts) {
  for (size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    if (!path.starts_with(pattern.substr(0, open))) return false;
    path.remove_prefix(open);
    const bool spans = pattern.substr(open).starts_with("{case}") || pattern.substr(open).starts_with("{name}");
    pattern.remove_prefix(pattern.find('}') + 1);
    const size_t size =
        spans ? path.size() - std::min(path.size(), pattern.size()) : std::min(path.find('/'), path.size());
    if (size == 0) return false;
    parts.emplace_back(path.substr(0, size));
    path.remove_prefix(size);
  }
  return path == pattern;
}

}  // namespace

const std::vector<Route>& routes() {
  static const std::vector<Route> all = [] {
    std::vector<Route> joined;
    for (const auto& some : {workspace_routes(), run_routes(), file_routes(), draft_routes(), upload_routes()})
      joined.insert(joined.end(), some.begin(), some.end());
    return joined;
  }();
  return all;
}

net::Outgoing answer_api(Service& service, const net::Incoming& request, Scope scope) {
  util::Strings allowed;
  for (const Route& route : routes()) {
    Call call{service, request, scope};
    if (!matches(route.path, std::string_view(request.path).substr(k_api_root.size()), call.parts)) continue;
    allowed.emplace_back(route.method);
    if (route.method != request.method) continue;
    if (!includes(scope, route.scope))
      throw Rejection(
          403, fmt::format("this needs the {} scope, and the token has {}.", name_of(route.scope), name_of(scope)));
    return route.answer(call);
  }
  if (allowed.empty()) throw Rejection(404, "there is no such route.");
  net::Outgoing reply = json_reply({{"error", fmt::format("this route takes {}.", util::join(allowed))}}, 405);
  reply.headers["Allow"] = util::join(allowed);
  return reply;
}

}  // namespace datacharter::serve
