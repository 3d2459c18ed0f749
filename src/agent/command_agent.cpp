#include <nlohmann/json.hpp>

#include "datacharter/agent/launch.hpp"
#include "datacharter/agent/outside_agent.hpp"
#include "datacharter/util/child.hpp"
#include "datacharter/util/clock.hpp"
#include "datacharter/util/files.hpp"
#include "datacharter/util/hash.hpp"
#include "datacharter/util/process.hpp"
#include "datacharter/util/temp_folder.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::agent {

namespace fs = std::filesystem;
using End = util::ChildOutcome::End;

namespace {

constexpr size_t k_longest_line = 8192;

/// Bytes that are not UTF-8 become U+FFFD, as they would once stored.
std::string as_text(const std::string& bytes) {
  return Json::parse(util::dump(bytes)).get<std::string>();
}

class CommandAgent : public OutsideAgent {
public:
  CommandAgent(const CommandOptions& options, const engine::Dataset& data)
      : m_memory_megabytes(options.memory_megabytes), m_launch(options, data, m_scratch.path()) {}

  std::string name() const override { return m_launch.shown(); }

  const util::Secrets& secrets() const override { return m_launch.secrets(); }

  std::string identity() const override {
    util::Strings parts = util::map(m_launch.files(), util::hash_file);
    parts.push_back(util::hash(m_launch.words()));
    return util::hash(parts);
  }

private:
  util::ChildSpec prepare(const Question& question, const fs::path& folder) const {
    util::ChildSpec spec{.command = m_launch.command_in(folder),
                         .environment = m_launch.environment(),
                         .folder = folder / "work",
                         .input = folder / "question",
                         .memory_bytes = m_memory_megabytes << 20,
                         .output_bytes = k_longest_answer};
    fs::create_directory(spec.folder);
    util::write_file(spec.input, question.text);
    const auto give = [&](const char* variable, const char* file, std::string_view content) {
      util::write_file(spec.environment[variable] = (folder / file).string(), content);
    };
    give("DATACHARTER_MCP_CONFIG", "mcp.json",
         util::dump({{"mcpServers", {{"datacharter", {{"type", "http"}, {"url", question.mcp_url}}}}}}));
    give("DATACHARTER_GUIDES", "guides.md", question.guides);
    give("DATACHARTER_HISTORY", "history.json", util::dump(question.history));
    spec.environment["DATACHARTER_MCP_URL"] = question.mcp_url;
    if (!question.model.empty()) spec.environment["DATACHARTER_MODEL"] = question.model;
    // A proxy could not reach this machine's loopback, and would learn the address.
    const std::string direct = util::environment(util::environment("no_proxy").empty() ? "NO_PROXY" : "no_proxy");
    if (direct != "*")
      spec.environment["no_proxy"] = spec.environment["NO_PROXY"] = direct + (direct.empty() ? "" : ",") + "127.0.0.1";
    return spec;
  }

  record::Reply ask(const Question& question, model::TrialContext& trial_context) override {
    const util::TempFolder folder(m_scratch.path());
    util::ChildSpec spec = prepare(question, folder.path());
    std::string unended;
    std::string last_line;
    // By whole lines, so that no key is cut in two and missed.
    const auto log_up_to = [&](size_t end) {
      const std::string lines = secrets().redact(as_text(unended.substr(0, end)));
      unended.erase(0, end);
      if (const std::string_view said = util::trim(lines); !said.empty())
        last_line = util::one_line(said.substr(said.rfind('\n') + 1), 300);
      if (!lines.empty()) question.log(lines);
    };
    spec.seconds = trial_context.seconds_left;
    spec.on_error_output = [&](std::string_view bytes) {
      const size_t end = unended.append(bytes).rfind('\n') + 1;
      log_up_to(unended.size() - end > k_longest_line ? unended.size() : end);
    };
    const auto started = util::Clock::now();
    const util::ChildOutcome outcome = util::run_child(spec);
    trial_context.seconds_left -= util::seconds_since(started);
    log_up_to(unended.size());

    if (outcome.end == End::too_much_output)
      return {.ending = record::Ending::cut_off, .note = "for a command, 1 MB of output"};
    if (outcome.end == End::out_of_time)
      throw model::Fault("the agent was ended at the time limit. Raise --timeout if it needs longer.");
    if (outcome.end == End::out_of_memory)
      throw model::Fault("the agent was ended at the memory limit of {} MB. Raise --agent-memory if it needs more.",
                         m_memory_megabytes);
    const std::string answer = as_text(outcome.output);
    if (outcome.end == End::exited && outcome.code == 0) return {.text = answer};
    // A crash may be its model's outage, so it is not a wrong answer.
    std::string said = last_line.empty() ? util::one_line(secrets().redact(answer), 300) : last_line;
    if (m_launch.is_sandboxed() &&
        util::contains_any(said, {"No such file", "No module named", "Cannot find module", "Read-only file"}))
      said +=
          ". The sandbox hides the workspace. If the agent needs files there, give it a folder of its own, or add "
          "--no-sandbox.";
    if (outcome.end == End::exited && (outcome.code == 126 || outcome.code == 127))
      throw model::FatalFault("the agent cannot be started: {}", said);
    throw model::Fault("the agent {} {}{}{}", outcome.end == End::exited ? "exited with" : "was ended by signal",
                       outcome.code, said.empty() ? "" : ": ", said);
  }

  size_t m_memory_megabytes;
  util::TempFolder m_scratch{fs::temp_directory_path()};
  Launch m_launch;
};

}  // namespace

std::unique_ptr<OutsideAgent> command_agent(const CommandOptions& options, const engine::Dataset& data) {
  return std::make_unique<CommandAgent>(options, data);
}

}  // namespace datacharter::agent
