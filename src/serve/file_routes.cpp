#include <nlohmann/json.hpp>

#include "editor.hpp"
#include "routes.hpp"

namespace datacharter::serve {

namespace {

net::Outgoing get_files(const Call& call) {
  require_editing(call);
  return json_reply({{"evals", file_names(call.root(), "evals")}, {"guides", file_names(call.root(), "guides")}});
}

EditedFile file_of(const Call& call) {
  require_editing(call);
  return {call.root(), call.parts[0], call.parts[1]};
}

net::Outgoing get_file(const Call& call) {
  const std::string text = file_of(call).read();
  return json_reply({{"text", text}, {"version", version_of(text)}});
}

net::Outgoing put_file(const Call& call) {
  const EditedFile file = file_of(call);
  const Json fields = fields_of(call.request, {"text", "version"});
  if (!util::member(fields, "text").is_string()) throw Rejection(400, "give the file's 'text'.");
  const std::string text = text_field(fields, "text", k_most_file_bytes);
  const std::string version = text_field(fields, "version", k_version_bytes);
  file.save(text, version);
  if (file.is_guide() && version_of(text) != version) call.service.autorun.note_save();
  return json_reply({{"version", version_of(text)}});
}

net::Outgoing delete_file(const Call& call) {
  const EditedFile file = file_of(call);
  file.remove(util::text_at(call.request.query, "version"));
  if (file.is_guide()) call.service.autorun.note_save();
  return json_reply(Json::object());
}

}  // namespace

std::vector<Route> file_routes() {
  using enum Scope;
  return {
      {"GET", "/files", admin, get_files},
      {"GET", "/files/{folder}/{name}", admin, get_file},
      {"PUT", "/files/{folder}/{name}", admin, put_file},
      {"DELETE", "/files/{folder}/{name}", admin, delete_file},
  };
}

}  // namespace datacharter::serve
