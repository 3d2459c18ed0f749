#include "datacharter/intake/uploads.hpp"

#include <nlohmann/json.hpp>

#include <fstream>

#include "datacharter/intake/archive.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/json.hpp"
#include "datacharter/util/random.hpp"
#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::intake {

namespace fs = std::filesystem;
using enum Refusal::Kind;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Upload, id, owner, name, fingerprint, size, part_size, started, expires, suites,
                                   other_files, other_file_count)

namespace {

constexpr uint64_t k_most_upload_bytes = uint64_t{8} << 30;
constexpr size_t k_most_parts = 10'000;
constexpr size_t k_most_open = 3;
constexpr std::time_t k_hours_open = 6;
constexpr std::time_t k_days_kept = 7;
constexpr std::time_t k_hour = 3600;
constexpr size_t k_other_files_named = 50;
// A full disk would cost the history a run.
constexpr uint64_t k_bytes_left_free = uint64_t{256} << 20;

constexpr const char* k_record = "upload.json";
constexpr const char* k_archive = "archive.zip";
constexpr const char* k_parts = "parts";

bool is_id(const std::string& text) {
  return text.size() == 32 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

void check_sizes(const Upload& wanted) {
  if (wanted.size == 0) throw Refusal(malformed, "give the archive's 'size' in bytes, which cannot be 0.");
  if (wanted.size > k_most_upload_bytes)
    throw Refusal(too_large, fmt::format("an upload may be at most {} GB.", k_most_upload_bytes >> 30));
  if (wanted.part_size > k_most_part_bytes)
    throw Refusal(too_large, fmt::format("a part may be at most {} MB.", k_most_part_bytes >> 20));
  if (wanted.part_size == 0 || wanted.parts() > k_most_parts) {
    throw Refusal(malformed, fmt::format("an upload may have at most {}. Give a larger 'part_size'.",
                                         util::count_of(k_most_parts, "part")));
  }
}

/// Writes just the part's own bytes of the archive, however many are sent.
void write_part(const fs::path& archive, const Upload& upload, size_t part, const BodyReader& read) {
  const uint64_t offset = (part - 1) * upload.part_size;
  const uint64_t expected = std::min(upload.part_size, upload.size - offset);
  std::fstream file(archive, std::ios::binary | std::ios::in | std::ios::out);
  file.seekp(static_cast<std::streamoff>(offset));
  uint64_t sent = 0;
  const bool is_whole = read([&](std::string_view piece) {
    sent += piece.size();
    return sent <= expected && (file << piece).good();
  });
  if (!file.flush()) throw Refusal(no_room, "the part could not be written. The server's disk may be full.");
  if (is_whole && sent == expected) return;
  throw Refusal(sent > expected ? too_large : malformed,
                fmt::format("part {} must have exactly {}, and {} came. Send it again.", part,
                            util::count_of(expected, "byte"), sent > expected ? "more" : util::with_commas(sent)));
}

}  // namespace

void Uploads::refuse_as_unknown() {
  throw Refusal(unknown, fmt::format("there is no such upload. One that is not completed goes after {} hours, and an "
                                     "archive after {} days.",
                                     k_hours_open, k_days_kept));
}

fs::path Uploads::folder() const {
  return workspace::state_folder(m_root) / "uploads";
}

util::FileLock Uploads::lock() const {
  return util::FileLock::acquire(workspace::create_state_folder(m_root) / "uploads.lock");
}

void Uploads::store(const Upload& upload) const {
  util::write_file(folder() / upload.id / k_record, util::dump(nlohmann::json(upload)));
}

std::optional<Upload> Uploads::find(const std::string& id) const {
  if (!is_id(id)) return std::nullopt;
  std::ifstream file(folder() / id / k_record);
  try {
    auto upload = nlohmann::json::parse(file).get<Upload>();
    // The record may have come with the workspace, and so be anyone's.
    if (upload.id == id && upload.part_size > 0 && upload.expires > std::time(nullptr)) return upload;
  } catch (const nlohmann::json::exception&) {  // NOLINT(bugprone-empty-catch): without a record it is no upload.
  }
  return std::nullopt;
}

Upload Uploads::require(const std::string& id) const {
  auto upload = find(id);
  if (!upload) refuse_as_unknown();
  return std::move(*upload);
}

std::vector<Upload> Uploads::list() const {
  std::vector<Upload> uploads;
  std::error_code none_yet;
  for (const auto& entry : fs::directory_iterator(folder(), none_yet)) {
    if (auto upload = find(entry.path().filename())) uploads.push_back(std::move(*upload));
  }
  std::ranges::sort(uploads, std::greater(), [](const Upload& one) { return std::tie(one.started, one.id); });
  return uploads;
}

std::vector<size_t> Uploads::parts_received(const Upload& upload) const {
  std::vector<size_t> parts;
  std::error_code removed;
  for (const auto& entry : fs::directory_iterator(folder() / upload.id / k_parts, removed)) {
    if (const auto part = util::parse_integer(entry.path().filename().string()))
      parts.push_back(static_cast<size_t>(*part));
  }
  std::ranges::sort(parts);
  return parts;
}

fs::path Uploads::suite_file(const Upload& upload, const std::string& name) const {
  const auto found = std::ranges::find(upload.suites, name);
  if (found == upload.suites.end())
    throw Refusal(unknown, fmt::format("the archive has no suite '{}'.", util::one_line(name, 150)));
  return folder() / upload.id / fmt::format("suite-{}.yaml", found - upload.suites.begin() + 1);
}

void Uploads::check_room(const Upload& wanted) const {
  size_t open = 0;
  uint64_t promised = 0;
  for (const Upload& other : list()) {
    if (other.is_complete()) continue;
    if (other.owner == wanted.owner) ++open;
    promised += other.size - std::min(other.size, parts_received(other).size() * other.part_size);
  }
  if (open >= k_most_open) {
    throw Refusal(conflict, fmt::format("this token has {} uploads open, which is the limit. Complete or abort one.",
                                        k_most_open));
  }
  if (fs::space(workspace::state_folder(m_root)).available < promised + wanted.size + k_bytes_left_free)
    throw Refusal(no_room, "the server's disk has no room for this upload.");
}

Upload Uploads::initiate(Upload wanted) const {
  check_sizes(wanted);
  const auto held = lock();
  check_room(wanted);
  wanted.id = util::random_token();
  wanted.started = std::time(nullptr);
  wanted.expires = wanted.started + (k_hours_open * k_hour);
  fs::create_directories(folder() / wanted.id / k_parts);
  fs::permissions(folder() / wanted.id, fs::perms::owner_all);
  util::write_file(folder() / wanted.id / k_archive, "");
  store(wanted);
  return wanted;
}

// A part's file marks it as received. While it is being sent, the file has another name and is locked.
void Uploads::receive(const std::string& id, size_t part, const BodyReader& read) const {
  std::optional<util::FileLock> held = lock();
  const Upload upload = require(id);
  if (upload.is_complete()) throw Refusal(conflict, "this upload is complete, and takes no more parts.");
  if (part < 1 || part > upload.parts())
    throw Refusal(malformed, fmt::format("the parts of this upload are numbered from 1 to {}.", upload.parts()));
  const fs::path received = folder() / id / k_parts / std::to_string(part);
  const fs::path under_way = received.string() + ".sending";
  const auto sending = util::FileLock::try_acquire(under_way);
  if (!sending) throw Refusal(conflict, fmt::format("another request is sending part {}.", part));
  fs::remove(received);
  held.reset();

  write_part(folder() / id / k_archive, upload, part, read);
  held = lock();
  require(id);
  fs::rename(under_way, received);
}

Upload Uploads::complete(const std::string& id) const {
  const auto held = lock();
  Upload upload = require(id);
  if (upload.is_complete()) return upload;
  if (const size_t received = parts_received(upload).size(); received < upload.parts()) {
    throw Refusal(conflict, fmt::format("only {} of {} have come. Send the rest.", received,
                                        util::count_of(upload.parts(), "part")));
  }
  Archive archive;
  try {
    archive = read_archive(folder() / id / k_archive);
  } catch (const Refusal&) {
    fs::remove_all(folder() / id);
    throw;
  }
  upload.suites = util::map(archive.suites, &Archive::Suite::name);
  for (const auto& [name, text] : archive.suites) util::write_file(suite_file(upload, name), text);
  upload.other_file_count = archive.other_files.size();
  archive.other_files.resize(std::min(upload.other_file_count, k_other_files_named));
  upload.other_files =
      util::map(archive.other_files, [](const auto& path) { return util::excerpt(util::printable(path), 200); });
  upload.expires = std::time(nullptr) + (k_days_kept * 24 * k_hour);
  store(upload);
  return upload;
}

void Uploads::remove(const std::string& id) const {
  const auto held = lock();
  fs::remove_all(folder() / require(id).id);
}

void Uploads::remove_expired() const {
  if (!fs::is_directory(fs::symlink_status(folder()))) return;
  const auto held = lock();
  for (const auto& entry : fs::directory_iterator(folder())) {
    if (const std::string id = entry.path().filename(); is_id(id) && !find(id)) fs::remove_all(entry.path());
  }
}

}  // namespace datacharter::intake
