#pragma once

#include <iosfwd>

#include "datacharter/agent/mcp.hpp"

namespace datacharter::agent {

/// MCP's stdio transport: a message on each line, until the input ends. Requests are answered in turn, except that a
/// ping does not wait for a tool. `send` is called by one thread at a time.
void serve_lines(const McpServer& server, std::istream& input, const std::function<void(const std::string&)>& send);

}  // namespace datacharter::agent
