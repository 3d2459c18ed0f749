#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include "datacharter/intake/uploads.hpp"
#include "editor.hpp"
#include "routes.hpp"
#include "suite_review.hpp"

namespace datacharter::serve {

namespace {

constexpr size_t k_most_label_bytes = 255;

/// A server knows its users only by their tokens, of which each scope has one.
bool may_see(const Call& call, const intake::Upload& upload) {
  return call.scope == Scope::admin || upload.owner == name_of(call.scope);
}

intake::Upload upload_of(const Call& call, const std::string& id) {
  auto upload = call.service.uploads.find(id);
  if (!upload || !may_see(call, *upload)) intake::Uploads::refuse_as_unknown();
  return std::move(*upload);
}

intake::Upload upload_in_body(const Call& call) {
  const std::string id = text_field(fields_of(call.request, {"upload_id"}), "upload_id", k_most_label_bytes);
  if (id.empty()) throw Rejection(400, "give the 'upload_id' that /upload/initiate gave.");
  return upload_of(call, id);
}

intake::Upload completed_upload(const Call& call) {
  intake::Upload upload = upload_of(call, call.parts[0]);
  if (!upload.is_complete()) throw Rejection(409, "this upload is not complete.");
  return upload;
}

Json upload_json(const Call& call, const intake::Upload& upload) {
  return {{"upload_id", upload.id},
          {"name", upload.name},
          {"fingerprint", report::or_null(upload.fingerprint)},
          {"owner", upload.owner},
          {"status", upload.is_complete() ? "complete" : "open"},
          {"size", upload.size},
          {"part_size", upload.part_size},
          {"parts", upload.parts()},
          {"received", call.service.uploads.parts_received(upload)},
          {"started", fmt::format("{:%FT%TZ}", fmt::gmtime(upload.started))},
          {"expires", fmt::format("{:%FT%TZ}", fmt::gmtime(upload.expires))},
          {"suites", upload.suites},
          {"other_files", upload.other_files},
          {"other_file_count", upload.other_file_count}};
}

uint64_t bytes_field(const Json& fields, const std::string& key, uint64_t usual) {
  const Json& value = util::member(fields, key);
  if (value.is_null()) return usual;
  if (!value.is_number_unsigned()) throw Rejection(400, fmt::format("'{}' must be a whole number of bytes.", key));
  return value.get<uint64_t>();
}

net::Outgoing initiate_upload(const Call& call) {
  const Json fields = fields_of(call.request, {"name", "size", "part_size", "fingerprint"});
  const std::string name = text_field(fields, "name", k_most_label_bytes);
  if (util::trim(name).empty()) throw Rejection(400, "give the archive's 'name', by which an admin will know it.");
  const intake::Upload upload =
      call.service.uploads.initiate({.owner = name_of(call.scope),
                                     .name = name,
                                     .fingerprint = text_field(fields, "fingerprint", k_most_label_bytes),
                                     .size = bytes_field(fields, "size", 0),
                                     .part_size = bytes_field(fields, "part_size", intake::k_most_part_bytes)});
  return json_reply(upload_json(call, upload), 201);
}

net::Outgoing put_part(const Call& call) {
  const auto part = static_cast<size_t>(util::parse_integer(call.parts[1]).value_or(0));
  call.service.uploads.receive(upload_of(call, call.parts[0]).id, part, call.request.read_body);
  return json_reply(Json::object());
}

net::Outgoing complete_upload(const Call& call) {
  return json_reply(upload_json(call, call.service.uploads.complete(upload_in_body(call).id)));
}

net::Outgoing abort_upload(const Call& call) {
  call.service.uploads.remove(upload_in_body(call).id);
  return json_reply(Json::object());
}

net::Outgoing get_upload(const Call& call) {
  return json_reply(upload_json(call, upload_of(call, call.parts[0])));
}

net::Outgoing get_uploads(const Call& call) {
  Json uploads = Json::array();
  for (const intake::Upload& upload : call.service.uploads.list()) {
    if (may_see(call, upload)) uploads.push_back(upload_json(call, upload));
  }
  return json_reply({{"uploads", std::move(uploads)}});
}

std::unique_ptr<SuiteReviewer> reviewer_for(const Call& call) {
  return loaded(call, [&] { return std::make_unique<SuiteReviewer>(call.root()); });
}

/// For admins alone, since what it says of a reference's result is evidence about the data.
net::Outgoing check_upload(const Call& call) {
  const intake::Upload upload = completed_upload(call);
  const auto reviewer = reviewer_for(call);
  Json suites = Json::array();
  for (const auto& name : upload.suites) {
    const std::filesystem::path file = call.service.uploads.suite_file(upload, name);
    const std::string text = util::read_bytes(file, k_most_file_bytes >> 20);
    SuiteReview review = reviewer->review(file, name);
    Json on_disk;
    try {
      const EditedFile target(call.root(), "evals", name);
      target.require_place();
      if (call.service.editing) on_disk = target.on_disk(text);
    } catch (const Rejection& rejection) {
      review.errors.emplace_back(rejection.what());
    }
    suites.push_back({{"name", name},
                      {"text", text},
                      {"cases", review.cases},
                      {"errors", review.errors},
                      {"warnings", review.warnings},
                      {"on_disk", std::move(on_disk)}});
  }
  return json_reply({{"suites", std::move(suites)}});
}

/// A suite comes in only if a check finds no error in it, and over no version but the one that the caller has seen.
net::Outgoing accept_suite(const Call& call) {
  require_editing(call);
  const Json fields = fields_of(call.request, {"name", "version"});
  const std::string name = text_field(fields, "name", k_most_label_bytes);
  const std::filesystem::path file = call.service.uploads.suite_file(completed_upload(call), name);
  const std::string text = util::read_bytes(file, k_most_file_bytes >> 20);
  if (const SuiteReview review = reviewer_for(call)->review(file, name); !review.errors.empty())
    throw Rejection(422, util::join(review.errors, "\n"));
  EditedFile(call.root(), "evals", name).write(text, text_field(fields, "version", k_version_bytes));
  return json_reply({{"version", version_of(text)}});
}

}  // namespace

std::vector<Route> upload_routes() {
  using enum Scope;
  return {
      {"POST", "/upload/initiate", write, initiate_upload},
      {"PUT", "/upload/{upload}/parts/{part}", write, put_part},
      {"POST", "/upload/complete", write, complete_upload},
      {"GET", "/uploads", write, get_uploads},
      {"GET", "/uploads/{upload}", write, get_upload},
      {"POST", "/uploads/{upload}/check", admin, check_upload},
      {"POST", "/uploads/{upload}/accept", admin, accept_suite},
      {"POST", "/upload/abort", write, abort_upload},
  };
}

}  // namespace datacharter::serve
