#pragma once

#include <mutex>
#include <optional>
#include <semaphore>

#include "datacharter/duck/duck.hpp"
#include "datacharter/engine/engine.hpp"
#include "datacharter/source/scratch_folder.hpp"

namespace datacharter::engine {

/// The agent's data as DuckDB files, written when first needed, of which each PrivateCopy takes a duplicate. Safe to
/// use from many threads.
class CopyTemplate {
public:
  /// Creates a relation's table, masked and filtered.
  using CopyTable = std::function<void(const sql::Relation&, duck::Connection& target)>;

  CopyTemplate(const Dataset& data, CopyTable copy);

  const Dataset& data() const { return m_data; }

  /// One for all trials to write their captures with, since an instance is slow to open. It runs only our own SQL.
  duck::Instance& capturing_instance();

  /// The columns of a copy that nobody has changed. Only the first caller's `list` is run, since that is slow.
  record::Table first_columns(const std::function<record::Table()>& list);

  /// The rows of what was a view are in a table whose name starts with this.
  static constexpr std::string_view k_view_rows = "datacharter_rows_of_";

  /// A folder with a duplicate of the files. Only a few exist at once, which bounds disk and memory.
  class Duplicate {
  public:
    explicit Duplicate(CopyTemplate& original);

    const std::filesystem::path& folder() const { return m_folder.path(); }
    /// Puts the files back as they were at first. No instance may have them open.
    void reset() const;
    /// Makes the files the only databases of the connection's instance.
    void attach(duck::Connection& connection) const { m_original.attach(connection, folder()); }

  private:
    CopyTemplate& m_original;
    std::shared_ptr<void> m_place;
    source::ScratchFolder m_folder;
  };

private:
  static constexpr std::ptrdiff_t k_most_duplicates = 16;

  std::shared_ptr<void> wait_for_place();
  void build();
  void attach(duck::Connection& connection, const std::filesystem::path& folder) const;

  const Dataset& m_data;
  CopyTable m_copy;
  util::Strings m_databases = {"memory"};
  std::mutex m_building;
  std::unique_ptr<source::ScratchFolder> m_folder;
  std::optional<duck::Instance> m_capturing;
  std::optional<record::Table> m_first_columns;
  std::counting_semaphore<> m_places{k_most_duplicates};
};

}  // namespace datacharter::engine
