#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "datacharter/model/model.hpp"

namespace datacharter::model {

/// A model's replies, kept in a file of JSON lines so that a run can be repeated without the model.
class Recording : public Model {
public:
  struct Header {
    std::string model;
    std::string produced_by;  ///< In words, for whoever replays it.
    int max_turns = 0;        ///< Where the conversations were cut short, so a replay must cut them there too.
  };

  explicit Recording(Header header) : m_header(std::move(header)) {}
  static Recording load(const std::filesystem::path& path);
  void save(const std::filesystem::path& path) const;

  const Header& header() const { return m_header; }
  void add(const ConversationKey& key, std::vector<record::Reply> replies);

  /// Throws a Fault when the reply was not recorded.
  record::Reply reply(const Conversation& conversation, TrialContext& trial_context) override;
  std::string identity() const override { return ""; }

private:
  using Key = std::tuple<std::string, std::string, int, std::optional<std::string>>;

  Header m_header;
  std::map<Key, std::map<std::string, std::vector<record::Reply>>> m_replies;
};

}  // namespace datacharter::model
