#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "datacharter/util/json.hpp"
#include "datacharter/util/text.hpp"

namespace datacharter::test {

struct Request {
  std::string target;                          ///< The path and the query.
  std::map<std::string, std::string> headers;  ///< By lower-case name.
  Json body;
  int client_port = 0;
  size_t number = 0;     ///< From 1, in order of arrival.
  size_t in_flight = 0;  ///< This one included.

  std::string system() const { return content(0); }
  std::string question() const { return content(1); }
  std::string last() const { return content(messages() - 1); }
  size_t messages() const { return util::member(body, "messages").size(); }
  bool first_turn() const { return messages() == 2; }
  bool from_judge() const { return messages() > 0 && !body.contains("tools"); }
  std::string content(size_t index) const;
};

struct Response {
  enum class Delivery : uint8_t { whole, cut_short, trickle_for_ever };

  int status = 200;
  std::string body;
  std::map<std::string, std::string> headers;
  Delivery delivery = Delivery::whole;
};

// Replies in OpenAI's form, each with 100 tokens in and 10 out.
Response completion(const Json& message, const std::string& finish_reason = "stop");
Response say(const std::string& text);
Response call(const std::string& tool, const std::string& arguments);
Response run_sql(const std::string& sql);
Response failure(int status, const std::string& message, const std::map<std::string, std::string>& headers = {});

/// The usual stand-in for a model: it runs the question as SQL, and answers with the result.
Response obedient(const Request& request);

using Script = std::function<Response(const Request&)>;

/// An HTTP server on loopback that a function plays. A completion is streamed when the request asks for that.
class Endpoint {
public:
  explicit Endpoint(Script script = obedient, size_t threads = 64);
  ~Endpoint();

  std::string address() const;
  /// Forgets the requests so far.
  void play(Script script);
  std::vector<Request> requests() const;
  /// Waits until that many have arrived, and throws if they never do.
  void await(size_t count) const;
  /// For a script that must not answer yet. Ends early when the endpoint does.
  void stall(double seconds) const;
  void stop_recording();

private:
  struct State;
  std::unique_ptr<State> m_state;
};

}  // namespace datacharter::test
