#include "datacharter/data/fingerprint.hpp"

#include "datacharter/util/files.hpp"
#include "datacharter/util/hash.hpp"

namespace datacharter::data {

namespace fs = std::filesystem;

namespace {

constexpr uintmax_t k_worth_remembering = uintmax_t{32} << 20;

std::string content_hash(const std::string& file, const fs::path& state_folder) {
  if (fs::file_size(file) < k_worth_remembering) return util::hash_file(file);
  const fs::path memo = state_folder / "hashes" / util::hash({file});
  const std::string stamp = util::file_stamp(file) + "\n";
  if (const std::string known = fs::exists(memo) ? util::read_text(memo, 1) : ""; known.starts_with(stamp)) {
    return known.substr(stamp.size());
  }
  std::string hash = util::hash_file(file);
  util::prepare_to_write(memo);
  util::write_file(memo, stamp + hash);
  return hash;
}

}  // namespace

std::string fingerprint_of(const std::map<std::string, util::Strings>& files_by_source, const fs::path& state_folder) {
  util::Strings parts;
  for (const auto& [source, files] : files_by_source) {
    parts.push_back(source);
    for (const auto& file : files) {
      parts.push_back(content_hash(file, state_folder));
      // A folder such as year=2026 is a column's value.
      std::ranges::copy_if(util::split(file, '/'), std::back_inserter(parts),
                           [](const auto& name) { return util::has(name, '='); });
    }
  }
  return "fp-" + util::hash(parts).substr(0, 24);
}

}  // namespace datacharter::data
