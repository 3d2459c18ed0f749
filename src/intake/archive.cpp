#include "datacharter/intake/archive.hpp"

#include <sys/stat.h>
#include <zip.h>

#include <fstream>
#include <set>

#include "datacharter/util/unicode.hpp"
#include "datacharter/workspace/workspace.hpp"

namespace datacharter::intake {

namespace {

constexpr uint64_t k_most_entries = 100'000;
constexpr uint64_t k_most_directory_bytes = uint64_t{32} << 20;
constexpr uint64_t k_most_expanded_bytes = uint64_t{32} << 30;
constexpr uint64_t k_most_expansion = 100;
constexpr uint64_t k_bytes_always_allowed = uint64_t{64} << 20;
constexpr size_t k_most_suites = 200;
constexpr size_t k_most_suite_bytes = size_t{4} << 20;
constexpr size_t k_most_bytes_of_suites = size_t{32} << 20;
constexpr size_t k_most_suite_name_bytes = 120;

template <typename... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> reason, Values&&... values) {
  throw Refusal(Refusal::Kind::bad_archive,
                "the archive is refused: " + fmt::format(reason, std::forward<Values>(values)...));
}

std::string shown(const std::string& path) {
  return "'" + util::one_line(path, 150) + "'";
}

[[noreturn]] void refuse_as_crowded() {
  refuse("it lists more than the limit of {} files, or of {} MB of names.", util::with_commas(k_most_entries),
         k_most_directory_bytes >> 20);
}

/// libzip holds an archive's whole directory in memory before it can be asked how long that is. So this reads the
/// length from each record near the end that libzip could take for the directory's.
void limit_directory(const std::filesystem::path& zip, uint64_t size) {
  constexpr uint64_t k_tail_bytes = 66'000;
  constexpr size_t k_locator_bytes = 20;
  std::ifstream file(zip, std::ios::binary);
  const auto bytes_at = [&](uint64_t offset, uint64_t count) {
    std::string bytes(count, '\0');
    file.clear();
    file.seekg(static_cast<std::streamoff>(std::min(offset, size))).read(bytes.data(), std::ssize(bytes));
    return bytes;
  };
  const auto number_in = [](std::string_view bytes, size_t offset, size_t width) {
    uint64_t number = 0;
    for (size_t i = std::min(offset + width, bytes.size()); i > offset; --i)
      number = (number << 8) | static_cast<unsigned char>(bytes[i - 1]);
    return number;
  };
  const std::string tail = bytes_at(size - std::min(size, k_tail_bytes), std::min(size, k_tail_bytes));
  for (size_t end = tail.find("PK\5\6"); end != std::string::npos; end = tail.find("PK\5\6", end + 1)) {
    const bool is_zip64 = end >= k_locator_bytes && tail.compare(end - k_locator_bytes, 4, "PK\6\7") == 0;
    const std::string long_end = is_zip64 ? bytes_at(number_in(tail, end - k_locator_bytes + 8, 8), 48) : "";
    const uint64_t directory = is_zip64 ? number_in(long_end, 40, 8) : number_in(tail, end + 12, 4);
    // A directory longer than the file is no directory, and libzip passes over its record too.
    if (directory > k_most_directory_bytes && directory <= size) refuse_as_crowded();
  }
}

struct Entry {
  zip_uint64_t index = 0;
  std::string path;
  uint64_t size = 0;  ///< As the archive declares it.
};

void check_path(const std::string& path) {
  const bool has_drive = path.size() > 1 && path[1] == ':';
  if (path.starts_with('/') || has_drive || util::has(util::split(path, '/'), ".."))
    refuse("the path {} climbs out of its folder.", shown(path));
  if (util::first_invalid_utf8(path) != std::string::npos ||
      std::ranges::any_of(path, [](unsigned char c) { return c < ' ' || c == 0x7f; }))
    refuse("the path {} has a control character.", shown(path));
}

/// Nothing for a folder.
std::optional<Entry> checked_entry(zip_t* archive, zip_uint64_t index) {
  zip_stat_t facts{};
  zip_uint32_t attributes = 0;
  if (zip_stat_index(archive, index, 0, &facts) != 0 ||
      zip_file_get_external_attributes(archive, index, 0, nullptr, &attributes) != 0)
    refuse("it is damaged: {}.", zip_strerror(archive));
  // Some archivers of Windows part a path with backslashes.
  std::string path = util::replace_all(facts.name, "\\", "/");
  size_t start = 0;
  while (path.compare(start, 2, "./") == 0) start += 2;
  path.erase(0, start);
  check_path(path);
  const zip_uint32_t type = (attributes >> 16) & S_IFMT;
  if (type == S_IFLNK) refuse("{} is a link. Put the file itself in the archive.", shown(path));
  if (type != 0 && type != S_IFREG && type != S_IFDIR) refuse("{} is not a plain file.", shown(path));
  if (facts.encryption_method != ZIP_EM_NONE) refuse("{} is encrypted.", shown(path));
  if (path.empty() || path.ends_with('/')) return std::nullopt;
  return Entry{index, path, facts.size};
}

std::vector<Entry> checked_entries(zip_t* archive, uint64_t archive_bytes) {
  const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive, 0));
  if (count > k_most_entries) refuse_as_crowded();
  const uint64_t allowed = std::clamp(archive_bytes * k_most_expansion, k_bytes_always_allowed, k_most_expanded_bytes);
  uint64_t expanded = 0;
  std::vector<Entry> entries;
  for (zip_uint64_t index = 0; index < count; ++index) {
    auto entry = checked_entry(archive, index);
    if (!entry) continue;
    if (entry->size > allowed - expanded) {
      refuse("it expands past the limit of {} MB. An archive may expand to {} MB or {} times its size, up to {} GB.",
             util::with_commas(allowed >> 20), k_bytes_always_allowed >> 20, k_most_expansion,
             k_most_expanded_bytes >> 30);
    }
    expanded += entry->size;
    entries.push_back(std::move(*entry));
  }
  return entries;
}

/// The part of the path below `evals/`, which may itself be in one folder. Nothing if the file is elsewhere.
std::optional<std::string> below_evals(const std::string& path) {
  constexpr std::string_view k_evals = "evals/";
  for (const size_t start : {size_t{0}, path.find('/') + 1}) {
    if (std::string_view(path).substr(start).starts_with(k_evals)) return path.substr(start + k_evals.size());
  }
  return std::nullopt;
}

/// By the rules of a workspace's `evals/`. Empty for a file that is no suite.
std::string suite_name(const std::string& path, bool has_evals_folder) {
  const std::string name = has_evals_folder ? below_evals(path).value_or("") : path;
  const std::filesystem::path file(util::lower(name));
  const auto is_passed_over = [](const std::string& part) {
    return part.empty() || part.starts_with('.') || util::is_one_of(part, {workspace::k_drafts, "__MACOSX"});
  };
  const bool is_suite = util::is_one_of(file.extension().string(), {".yaml", ".yml"}) &&
                        !util::is_one_of(file.filename().string(), {"charter.yaml", "eval.config.yaml"}) &&
                        std::ranges::none_of(util::split(path, '/'), is_passed_over);
  return is_suite ? name : "";
}

/// It counts the bytes that come, since the size that an archive declares may be false.
std::string expand(zip_t* archive, const Entry& entry) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive, entry.index, 0), zip_fclose);
  if (!file) refuse("{} cannot be read: {}.", shown(entry.path), zip_strerror(archive));
  std::string text;
  std::string piece(size_t{1} << 16, '\0');
  while (const zip_int64_t count = zip_fread(file.get(), piece.data(), piece.size())) {
    if (count < 0) refuse("{} is damaged: {}.", shown(entry.path), zip_file_strerror(file.get()));
    if (text.append(piece, 0, static_cast<size_t>(count)).size() > k_most_suite_bytes)
      refuse("{} expands past the limit of {} MB for a suite. Split it.", shown(entry.path), k_most_suite_bytes >> 20);
  }
  return text;
}

}  // namespace

Archive read_archive(const std::filesystem::path& zip) {
  const uint64_t size = std::filesystem::file_size(zip);
  limit_directory(zip, size);
  const std::unique_ptr<zip_t, void (*)(zip_t*)> opened(zip_open(zip.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!opened) refuse("it is not a zip file, or it is damaged.");
  const std::vector<Entry> entries = checked_entries(opened.get(), size);
  const bool has_evals_folder =
      std::ranges::any_of(entries, [](const Entry& entry) { return below_evals(entry.path).has_value(); });

  Archive archive;
  std::set<std::filesystem::path> names;
  size_t bytes = 0;
  for (const Entry& entry : entries) {
    const std::string name = suite_name(entry.path, has_evals_folder);
    if (name.empty()) {
      archive.other_files.push_back(entry.path);
      continue;
    }
    if (name.size() > k_most_suite_name_bytes)
      refuse("the name {} is past the limit of {} bytes.", shown(name), k_most_suite_name_bytes);
    if (!names.insert(std::filesystem::path(name).replace_extension()).second)
      refuse("two of its suites have the name of {}. Rename one.", shown(name));
    if (names.size() > k_most_suites) refuse("it has more than the limit of {} suites.", k_most_suites);
    bytes += archive.suites.emplace_back(Archive::Suite{name, expand(opened.get(), entry)}).text.size();
    if (bytes > k_most_bytes_of_suites)
      refuse("its suites expand past the limit of {} MB in all.", k_most_bytes_of_suites >> 20);
  }
  if (archive.suites.empty()) refuse("it has no suite. Put the .yaml files of the cases in a folder named evals.");
  std::ranges::sort(archive.suites, {}, &Archive::Suite::name);
  return archive;
}

}  // namespace datacharter::intake
