#pragma once

#include "support/commands.hpp"

namespace datacharter::test {

/// A workspace that is scored with an agent written in Python, which stands outside it.
class OwnAgent : public Fixture {
public:
  /// The body may use `question`, `env`, `post(message)` and `tool(name, **arguments)`.
  Strings agent(const std::string& body, Strings flags = {}) const {
    home.write("agent.py", R"(import json, os, sys, time, urllib.error, urllib.request
env = os.environ
question = sys.stdin.read()
def post(message, url=env["DATACHARTER_MCP_URL"], **headers):
    try:
        return urllib.request.urlopen(urllib.request.Request(url, json.dumps(message).encode(), {"Content-Type": "application/json", **headers}))
    except urllib.error.HTTPError as refusal:
        return refusal
def tool(name, **arguments):
    return json.load(post({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}))["result"]["content"][0]["text"]
)" + body + "\n");
    flags.insert(flags.begin(), {"--agent", "/usr/bin/python3 " + home.path("agent.py")});
    return flags;
  }

  /// Runs the question as SQL, and answers with the result.
  Strings obedient_agent(const Strings& flags = {}) const { return agent("print(tool('query', sql=question))", flags); }

  Folder home;
};

}  // namespace datacharter::test
