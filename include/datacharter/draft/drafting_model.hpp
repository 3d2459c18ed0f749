#pragma once

#include <filesystem>
#include <mutex>

#include "datacharter/run/budget.hpp"
#include "datacharter/run/models.hpp"

namespace datacharter::draft {

/// The model of --draft-model. Its replies are kept in a file, so that a command that is stopped or repeated does not
/// pay for them twice.
class DraftingModel {
public:
  struct Setup {
    std::string name;
    std::shared_ptr<model::Model> model;
    util::Secrets secrets;
    std::filesystem::path replies_file;
    bool resumes = false;  ///< The replies that are in the file stand.
  };

  DraftingModel(Setup setup, const workspace::Settings& settings, run::Budget& budget);

  /// For each material, the JSON object in the model's reply, or null for a bad reply or a passing fault. Throws when
  /// the budget is spent or the endpoint is down.
  std::vector<Json> ask(const std::string& instructions, const util::Strings& materials);
  /// Removes the file of replies.
  void finish() const;
  /// Notes in the file that a person has been shown what came of the replies. Failed requests then stay failed.
  void keep_as_shown();
  /// Whether `ask` has given a reply that no earlier command showed.
  bool has_unshown_replies() const { return m_has_unshown_replies; }

  const std::string& name() const { return m_setup.name; }
  /// How many requests are worth asking together.
  size_t at_once() const;
  const record::Usage& usage() const { return m_usage; }
  /// What the endpoint last did wrong, if anything.
  const std::string& last_fault() const { return m_last_fault; }

private:
  struct KeptReply {
    std::string text;
    bool failed = false;
    bool shown = false;
  };

  std::string reply_to(const std::string& instructions, const std::string& material);
  /// Asks what no filter would refuse, to tell an outage from a run of refused prompts.
  bool is_up();
  void save() const;

  Setup m_setup;
  const workspace::Settings& m_settings;
  run::Budget& m_budget;
  std::mutex m_mutex;
  std::map<std::string, KeptReply> m_replies;  ///< By a hash of the model and all that it was shown.
  record::Usage m_usage;
  size_t m_faults_in_a_row = 0;
  std::string m_last_fault;
  bool m_has_unshown_replies = false;
};

/// A model's sentence on one line. Empty if it is too long, or could not be read by a person as a model would read it.
std::string plain_sentence(const std::string& text, size_t most_bytes);

}  // namespace datacharter::draft
