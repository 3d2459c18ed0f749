#include "datacharter/model/final_text.hpp"

#include "datacharter/util/text.hpp"

namespace datacharter::model {

std::string final_text(std::string_view message) {
  std::string text(message);
  for (const std::string tag : {"think", "thinking"}) {
    const std::string open = "<" + tag + ">";
    const std::string close = "</" + tag + ">";
    const std::string lowered = util::lower(text);
    // Some chat templates put the opening tag in the prompt, so the message starts inside it.
    size_t from = lowered.find(close) < lowered.find(open) ? lowered.find(close) + close.size() : 0;
    std::string kept;
    while (from < text.size()) {
      const size_t start = std::min(lowered.find(open, from), text.size());
      kept.append(text, from, start - from);
      from = std::min(lowered.find(close, start), text.size()) + close.size();
    }
    text = kept;
  }
  return std::string(util::trim(text));
}

}  // namespace datacharter::model
