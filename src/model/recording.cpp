#include "datacharter/model/recording.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/record/json.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/json.hpp"

namespace datacharter::model {

namespace {

constexpr int k_format = 1;
constexpr size_t k_max_megabytes = 1024;

}  // namespace

Recording Recording::load(const std::filesystem::path& path) {
  const util::Strings lines = util::split(util::read_text(path, k_max_megabytes), '\n');
  const Json first = util::parse_json(lines[0]);
  const Json& format = util::member(first, "recording");
  if (!format.is_number()) throw Error("{}:1: this is not a recording. Make one with --record.", path.string());
  if (format != k_format)
    throw Error("{}:1: a newer datacharter made this recording. Upgrade to replay it.", path.string());

  Recording recording(
      {util::text_of(first, "model"), util::text_of(first, "produced_by"), first.value("max_turns", 0)});
  for (size_t i = 1; i < lines.size(); ++i) {
    if (util::trim(lines[i]).empty()) continue;
    if (const std::string excess = util::passed_json_limit(lines[i]); !excess.empty())
      throw Error("{}:{}: this line {}.", path.string(), i + 1, excess);
    try {
      const Json line = util::parse_json(lines[i]);
      ConversationKey key{line.at("question"), line.at("context"), line.at("sample"), line.at("case")};
      if (line.contains("docs")) key.docs = line["docs"].get<std::string>();
      recording.add(key, line.at("replies"));
    } catch (const std::exception&) {
      throw Error("{}:{}: this line of the recording is damaged. Restore the file, or record again.", path.string(),
                  i + 1);
    }
  }
  return recording;
}

void Recording::save(const std::filesystem::path& path) const {
  std::string text = util::dump({{"recording", k_format},
                                 {"model", m_header.model},
                                 {"produced_by", m_header.produced_by},
                                 {"max_turns", m_header.max_turns}}) +
                     '\n';
  for (const auto& [key, cases] : m_replies) {
    const auto& [question, context, sample, docs] = key;
    for (const auto& [name, replies] : cases) {
      Json line = {{"question", question}, {"context", context}, {"sample", sample}, {"case", name}};
      if (docs) line["docs"] = *docs;
      line["replies"] = replies;
      text += util::dump(line) + '\n';
    }
  }
  util::write_file(path, text);
}

void Recording::add(const ConversationKey& key, std::vector<record::Reply> replies) {
  if (replies.empty()) return;
  if (key.docs) m_replies.erase({key.question, key.context, key.sample, std::nullopt});
  m_replies[{key.question, key.context, key.sample, key.docs}][key.case_name] = std::move(replies);
}

record::Reply Recording::reply(const Conversation& conversation, TrialContext& /*trial_context*/) {
  const ConversationKey& key = *conversation.key;
  auto found = m_replies.find({key.question, key.context, key.sample, key.docs});
  if (found == m_replies.end()) found = m_replies.find({key.question, key.context, key.sample, std::nullopt});
  if (found == m_replies.end()) {
    throw Fault(
        "the recording has no reply for this question with these guides and docs (sample {}). Record again with "
        "--record.",
        key.sample);
  }
  const auto own = found->second.find(key.case_name);
  const auto& replies = (own == found->second.end() ? found->second.begin() : own)->second;
  const size_t turn = conversation.turns.size();
  if (turn >= replies.size()) throw Fault("the recording ends before turn {}. Record again with --record.", turn + 1);
  record::Reply reply = replies[turn];
  // Nothing was spent.
  reply.usage = {};
  reply.seconds = 0;
  return reply;
}

}  // namespace datacharter::model
