#pragma once

#include <ctime>
#include <filesystem>
#include <functional>

#include "datacharter/intake/refusal.hpp"
#include "datacharter/util/file_lock.hpp"
#include "datacharter/util/text.hpp"

namespace datacharter::intake {

constexpr uint64_t k_most_part_bytes = uint64_t{64} << 20;

/// An eval set's zip, which arrives in parts and then waits for an admin.
struct Upload {
  std::string id;
  std::string owner;
  std::string name;
  std::string fingerprint;  ///< Any text by which its sender knows the file again.
  uint64_t size = 0;
  uint64_t part_size = k_most_part_bytes;  ///< Of every part but the last.
  std::time_t started = 0;
  std::time_t expires = 0;

  // Once it is complete.
  util::Strings suites;       ///< Their files' paths below `evals/`.
  util::Strings other_files;  ///< The first of them.
  size_t other_file_count = 0;

  bool is_complete() const { return !suites.empty(); }
  size_t parts() const { return (size + part_size - 1) / part_size; }
};

/// Passes a body to its argument piece by piece, for as long as that gives true. False unless it came to its end.
using BodyReader = std::function<bool(const std::function<bool(std::string_view)>&)>;

/// A workspace's uploads, in `.datacharter/uploads`, where no run reads. Safe to share between threads and processes.
/// What is turned down is thrown as a Refusal.
class Uploads {
public:
  explicit Uploads(std::filesystem::path workspace_root) : m_root(std::move(workspace_root)) {}

  /// `wanted` has the owner, the name, the fingerprint and the sizes.
  Upload initiate(Upload wanted) const;
  /// Parts are numbered from 1, may come in any order, and may be sent again. One that breaks off counts as not sent.
  void receive(const std::string& id, size_t part, const BodyReader& read) const;
  /// Reads the archive once every part has come. An archive that is refused is removed.
  Upload complete(const std::string& id) const;
  void remove(const std::string& id) const;
  void remove_expired() const;

  /// Nothing if there is none, or it has expired.
  std::optional<Upload> find(const std::string& id) const;
  /// Newest first.
  std::vector<Upload> list() const;
  std::vector<size_t> parts_received(const Upload& upload) const;
  /// It is named by a number, so that no name from an archive is ever a path here.
  std::filesystem::path suite_file(const Upload& upload, const std::string& name) const;

  [[noreturn]] static void refuse_as_unknown();

private:
  std::filesystem::path folder() const;
  util::FileLock lock() const;
  Upload require(const std::string& id) const;
  void store(const Upload& upload) const;
  void check_room(const Upload& wanted) const;

  std::filesystem::path m_root;
};

}  // namespace datacharter::intake
