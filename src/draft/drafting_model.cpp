#include "datacharter/draft/drafting_model.hpp"

#include <nlohmann/json.hpp>

#include "datacharter/model/final_text.hpp"
#include "datacharter/sniff/personal_values.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/parallel.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::draft {

namespace {

constexpr size_t k_usual_at_once = 8;
constexpr size_t k_faults_that_mean_an_outage = 5;
constexpr size_t k_longest_reply = 20'000;
constexpr size_t k_replies_megabytes = 256;

/// Models put fences and remarks around it.
Json object_in(const std::string& reply) {
  const size_t open = reply.find('{');
  const size_t close = reply.rfind('}');
  if (close == std::string::npos || open > close) return {};
  const Json object = util::parse_json(reply.substr(open, close + 1 - open));
  return object.is_object() ? object : Json();
}

}  // namespace

DraftingModel::DraftingModel(Setup setup, const workspace::Settings& settings, run::Budget& budget)
    : m_setup(std::move(setup)), m_settings(settings), m_budget(budget) {
  if (!m_setup.resumes || !std::filesystem::exists(m_setup.replies_file)) return;
  for (const Json& entry : util::parse_json(util::read_bytes(m_setup.replies_file, k_replies_megabytes)))
    m_replies[util::text_of(entry, "key")] = {util::text_of(entry, "reply"), util::text_of(entry, "state") == "failed",
                                              util::text_of(entry, "state") == "shown"};
}

size_t DraftingModel::at_once() const {
  if (m_settings.max_tokens || m_settings.max_cost) return 1;
  return m_settings.jobs > 0 ? static_cast<size_t>(m_settings.jobs) : k_usual_at_once;
}

std::vector<Json> DraftingModel::ask(const std::string& instructions, const util::Strings& materials) {
  std::vector<Json> objects(materials.size());
  util::in_parallel(
      materials.size(), [&](size_t i) { objects[i] = object_in(reply_to(instructions, materials[i])); }, at_once());
  return objects;
}

std::string DraftingModel::reply_to(const std::string& instructions, const std::string& material) {
  const std::string key = util::hash({m_setup.model->identity(), instructions, material});
  std::unique_lock lock(m_mutex);
  const auto kept = m_replies.find(key);
  const bool has_failed_before = kept != m_replies.end() && kept->second.failed;
  m_has_unshown_replies = m_has_unshown_replies || kept == m_replies.end() || !kept->second.shown;
  if (kept != m_replies.end() && !has_failed_before) return kept->second.text;
  if (const std::string spent = m_budget.exhausted(); !spent.empty()) throw Error(spent);
  lock.unlock();

  record::Reply reply;
  try {
    model::TrialContext context{m_settings.timeout};
    reply = m_setup.model->reply({instructions, material}, context);
  } catch (const model::Fault& fault) {
    lock.lock();
    m_last_fault = fault.what();
    m_replies[key] = {.failed = true};
    save();
    if (has_failed_before || ++m_faults_in_a_row < k_faults_that_mean_an_outage || is_up()) return "";
    throw Error("the drafting model failed {} times in a row. The last: {}", m_faults_in_a_row, m_last_fault);
  }
  const bool is_usable = reply.ending == record::Ending::answered && reply.text.size() <= k_longest_reply &&
                         !m_setup.secrets.found_in(reply.text);
  lock.lock();
  m_faults_in_a_row = 0;
  m_usage += reply.usage;
  m_budget.add_reply(m_setup.name, reply.usage);
  m_replies[key] = {is_usable ? model::final_text(reply.text) : ""};
  save();
  return m_replies.at(key).text;
}

bool DraftingModel::is_up() {
  try {
    model::TrialContext context{m_settings.timeout};
    const record::Usage usage = m_setup.model->reply({"Reply with one word.", "Are you there?"}, context).usage;
    m_usage += usage;
    m_budget.add_reply(m_setup.name, usage);
  } catch (const model::Fault&) {
    return false;
  }
  m_faults_in_a_row = 0;
  return true;
}

void DraftingModel::save() const {
  Json entries = Json::array();
  for (const auto& [key, reply] : m_replies) {
    const char* state = reply.failed ? "failed" : "new";
    entries.push_back({{"key", key}, {"reply", reply.text}, {"state", reply.shown ? "shown" : state}});
  }
  util::write_file(m_setup.replies_file, util::dump(entries));
}

void DraftingModel::keep_as_shown() {
  for (auto& [key, reply] : m_replies) reply.shown = true;
  save();
}

void DraftingModel::finish() const {
  std::filesystem::remove(m_setup.replies_file);
}

std::string plain_sentence(const std::string& text, size_t most_bytes) {
  const std::string line(util::trim(util::replace_all(text, "\n", " ")));
  const bool is_plain = line.size() <= most_bytes && util::printable(line) == line &&
                        !util::contains_any(line, {"<!--", "-->", "```"}) && sniff::trait::spans_in(line).empty();
  return is_plain ? line : "";
}

}  // namespace datacharter::draft
