#include "datacharter/intake/archive.hpp"

#include <sys/stat.h>
#include <zip.h>

#include <cctype>
#include <fstream>
#include <map>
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
  const bool has_drive = path.size() > 1 && path[1] == ':' && std::isalpha(static_cast<unsigned char>(path[0])) != 0;
  if (path.starts_with('/') || has_drive || util::has(util::split(path, '/'), ".."))
    refuse("the path {} climbs out of its folder.", shown(path));
}

/// Any other file may have any name, such as the "Icon\r" that macOS gives to a folder's picture.
void check_suite_name(const std::string& name) {
  if (util::first_invalid_utf8(name) != std::string::npos ||
      std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == 0x7f; }))
    refuse("the name {} has a control character.", shown(name));
  if (name.size() > k_most_suite_name_bytes)
    refuse("the name {} is past the limit of {} bytes.", shown(name), k_most_suite_name_bytes);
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

bool is_hidden(const std::string& path) {
  return std::ranges::any_of(util::split(path, '/'), [](const std::string& part) {
    return part.empty() || part.starts_with('.') || part == "__MACOSX";
  });
}

/// The folders named evals that are nearest to the top, each with its slash. Without one, it is the folder that holds
/// every file, or else the top itself.
std::set<std::string> suite_folders(const std::vector<Entry>& entries) {
  util::Strings paths = util::map(entries, &Entry::path);
  std::erase_if(paths, is_hidden);
  const std::set<std::string> files(paths.begin(), paths.end());
  std::set<std::string> tops;
  std::map<std::ptrdiff_t, std::set<std::string>> by_depth;
  for (const std::string& path : paths) {
    tops.insert(path.substr(0, path.find('/') + 1));
    constexpr std::string_view k_evals = "/evals/";
    const std::string rooted = "/" + util::lower(path);
    size_t at = rooted.find(k_evals);
    const auto folder = [&] { return path.substr(0, at + k_evals.size() - 1); };
    // A workspace may itself be named evals.
    if (at != std::string::npos && files.contains(folder() + "charter.yaml")) at = rooted.find(k_evals, at + 1);
    if (at != std::string::npos) by_depth[std::ranges::count(folder(), '/')].insert(folder());
  }
  if (!by_depth.empty()) return by_depth.begin()->second;
  return tops.size() == 1 ? tops : std::set<std::string>{""};
}

/// By the rules of a workspace's `evals/`. Empty for a file that is no suite.
std::string suite_name(const std::string& path, const std::set<std::string>& folders) {
  // No folder holds another, so only the last that sorts before the path can hold it.
  const auto next = folders.upper_bound(path);
  if (is_hidden(path) || next == folders.begin() || !path.starts_with(*std::prev(next))) return "";
  // macOS stores an accent apart from its letter, which would give a workspace's suite a twin.
  const std::string name = util::composed(path.substr(std::prev(next)->size()));
  const std::filesystem::path file(util::lower(name));
  const bool is_suite = util::is_one_of(file.extension().string(), {".yaml", ".yml"}) &&
                        !util::is_one_of(file.filename().string(), {"charter.yaml", "eval.config.yaml"}) &&
                        !util::has(util::split(name, '/'), workspace::k_drafts);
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
  const std::set<std::string> folders = suite_folders(entries);

  Archive archive;
  std::set<std::filesystem::path> names;
  size_t bytes = 0;
  for (const Entry& entry : entries) {
    const std::string name = suite_name(entry.path, folders);
    if (name.empty()) {
      archive.other_files.push_back(entry.path);
      continue;
    }
    check_suite_name(name);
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
