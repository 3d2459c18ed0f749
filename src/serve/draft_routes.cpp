#include <nlohmann/json.hpp>

#include "datacharter/util/hash.hpp"
#include "datacharter/workspace/workspace.hpp"
#include "editor.hpp"
#include "routes.hpp"
#include "suite_text.hpp"

namespace datacharter::serve {

namespace {

constexpr size_t k_most_cases_chosen = 10'000;

/// A draft, as its caller last saw it.
struct Draft {
  EditedFile file;
  std::string text;
  std::string version;
};

Draft draft_of(const Call& call) {
  require_editing(call);
  EditedFile file(call.root(), call.parts[0], call.parts[1], EditedFile::Stage::draft);
  std::string text = file.read();
  std::string version = version_of(text);
  return {std::move(file), std::move(text), std::move(version)};
}

Draft draft_as_seen(const Call& call, const Json& fields) {
  Draft draft = draft_of(call);
  const std::string seen = text_field(fields, "version", k_version_bytes);
  if (seen.empty()) throw Rejection(400, "give the draft's 'version', so that nothing is decided unseen.");
  if (seen != draft.version) throw Rejection(409, draft.file.shown() + " changed on disk since it was shown.");
  return draft;
}

EditedFile adopted_file(const Call& call) {
  return {call.root(), call.parts[0], call.parts[1]};
}

util::Strings chosen_cases(const Json& fields) {
  util::Strings ids = names_field(fields, "cases", k_most_cases_chosen);
  if (ids.empty()) throw Rejection(400, "give the ids of the 'cases'.");
  return ids;
}

net::Outgoing get_drafts(const Call& call) {
  require_editing(call);
  Json drafts = Json::array();
  for (const char* folder : {"guides", "evals"}) {
    for (const auto& name : draft_names(call.root(), folder)) {
      const std::filesystem::path place = call.root() / folder;
      const std::string revision =
          util::hash({util::file_stamp(place / workspace::k_drafts / name), util::file_stamp(place / name)});
      drafts.push_back({{"folder", folder}, {"name", name}, {"revision", revision}});
    }
  }
  return json_reply({{"drafts", std::move(drafts)}});
}

net::Outgoing get_draft(const Call& call) {
  const Draft draft = draft_of(call);
  Json json = {{"text", draft.text}, {"version", draft.version}};
  if (draft.file.is_guide()) {
    json["on_disk"] = adopted_file(call).on_disk(draft.text);
    return json_reply(json);
  }
  const auto part_json = [](const SuiteText::Part& part) -> Json {
    return {
        {"id", part.loaded.id}, {"question", part.loaded.question}, {"tags", part.loaded.tags}, {"text", part.text}};
  };
  json["cases"] = report::array_of(SuiteText(call.root(), draft.file.shown(), draft.text).parts(), part_json);
  return json_reply(json);
}

/// What is left of a suite's draft. Empty when no case is.
std::string remainder_of(const SuiteText& suite) {
  return suite.parts().empty() ? "" : suite.text();
}

void reduce_draft(const Draft& draft, const std::string& remainder) {
  if (remainder.empty()) {
    draft.file.remove(draft.version);
  } else {
    draft.file.write(remainder, draft.version);
  }
}

/// They join the suite of the draft's name, which the first of them begins.
void accept_cases(const Call& call, const Draft& draft, const util::Strings& ids) {
  SuiteText left(call.root(), draft.file.shown(), draft.text);
  SuiteText joined = left;
  std::vector<SuiteText::Part> chosen = left.take(ids);
  const std::string remainder = remainder_of(left);

  const EditedFile suite = adopted_file(call);
  const Json on_disk = suite.on_disk("");
  if (on_disk.is_null()) {
    joined.take(util::map(left.parts(), [](const SuiteText::Part& part) { return part.loaded.id; }));
  } else {
    joined = SuiteText(call.root(), suite.shown(), util::text_of(on_disk, "text"));
    joined.append(std::move(chosen));
  }
  // In this order, a failure leaves a case in both files, and never in neither.
  suite.save(joined.text(), util::text_of(on_disk, "version"));
  reduce_draft(draft, remainder);
}

net::Outgoing accept_draft(const Call& call) {
  const Json fields = fields_of(call.request, {"version", call.parts[0] == "guides" ? "replaces" : "cases"});
  const Draft draft = draft_as_seen(call, fields);
  if (draft.file.is_guide()) {
    adopted_file(call).save(draft.text, text_field(fields, "replaces", k_version_bytes));
    call.service.autorun.note_save();
    draft.file.remove(draft.version);
  } else {
    accept_cases(call, draft, chosen_cases(fields));
  }
  return json_reply(Json::object());
}

net::Outgoing drop_draft(const Call& call) {
  const bool is_guide = call.parts[0] == "guides";
  const Json fields = fields_of(call.request, is_guide ? util::Strings{"version"} : util::Strings{"version", "cases"});
  const Draft draft = draft_as_seen(call, fields);
  if (is_guide) {
    draft.file.remove(draft.version);
  } else {
    SuiteText left(call.root(), draft.file.shown(), draft.text);
    left.take(chosen_cases(fields));
    reduce_draft(draft, remainder_of(left));
  }
  return json_reply(Json::object());
}

}  // namespace

std::vector<Route> draft_routes() {
  using enum Scope;
  return {
      {"GET", "/drafts", admin, get_drafts},
      {"GET", "/drafts/{folder}/{name}", admin, get_draft},
      {"POST", "/drafts/{folder}/{name}/accept", admin, accept_draft},
      {"POST", "/drafts/{folder}/{name}/drop", admin, drop_draft},
  };
}

}  // namespace datacharter::serve
