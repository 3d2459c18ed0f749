#include "datacharter/sniff/text_stream.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "datacharter/util/error.hpp"
#include "datacharter/util/unicode.hpp"

namespace datacharter::sniff {

TextStream::TextStream(std::unique_ptr<std::istream> bytes, const std::string& encoding) : m_bytes(std::move(bytes)) {
  if (!*m_bytes) throw Error("it cannot be opened: {}", std::generic_category().message(errno));
  if (is_utf8(encoding)) return;
  // As on the web, Latin-1 means Windows' superset of it, whose € would otherwise be read as a control character.
  const bool is_latin = util::is_one_of(util::lower(encoding), {"latin-1", "latin1", "iso-8859-1"});
  iconv_t converter = iconv_open("UTF-8", is_latin ? "WINDOWS-1252" : encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1)
    throw Error("the encoding '{}' is unknown. `iconv -l` lists the names, such as windows-1252.", encoding);
  m_converter.reset(converter, [](void* handle) { iconv_close(static_cast<iconv_t>(handle)); });
}

bool TextStream::read(std::string& text, size_t bytes) {
  if (!*m_bytes) return false;
  const size_t start = text.size();
  std::string& raw = m_converter ? m_undecoded : text;
  const size_t kept = raw.size();
  raw.resize(kept + bytes);
  m_bytes->read(raw.data() + kept, static_cast<std::streamsize>(bytes));
  if (m_bytes->bad()) throw Error("it cannot be read: {}", std::generic_category().message(errno));
  raw.resize(kept + static_cast<size_t>(m_bytes->gcount()));
  if (m_converter) decode(text, m_bytes->eof());
  if (!std::exchange(m_started, true) && text.compare(start, 3, "\uFEFF") == 0) text.erase(start, 3);
  return static_cast<bool>(*m_bytes);
}

void TextStream::decode(std::string& text, bool is_last) {
  constexpr size_t k_most_growth = 4;
  auto* converter = static_cast<iconv_t>(m_converter.get());
  char* in = m_undecoded.data();
  size_t in_left = m_undecoded.size();
  size_t room = (in_left + 8) * k_most_growth;
  text.resize(text.size() + room);
  char* out = text.data() + text.size() - room;
  const bool is_misfit = iconv(converter, &in, &in_left, &out, &room) == static_cast<size_t>(-1) && errno == EILSEQ;
  if (is_last) iconv(converter, nullptr, nullptr, &out, &room);
  text.resize(text.size() - room);
  m_undecoded.erase(0, m_undecoded.size() - in_left);
  if (!is_misfit && (!is_last || in_left == 0)) return;
  text += '\xFF';
  m_bytes->setstate(std::ios::failbit);
}

bool is_utf8(std::string_view encoding) {
  return util::is_one_of(util::lower(encoding), {"", "utf-8", "utf8", "utf-8-sig"});
}

size_t first_undecoded(std::string_view text) {
  constexpr uint64_t k_high_bits = 0x8080'8080'8080'8080;
  const auto is_ascii = [](char c) { return (c & 0x80) == 0; };
  for (size_t at = 0; at < text.size();) {
    uint64_t word = k_high_bits;
    if (text.size() - at >= sizeof word) std::memcpy(&word, text.data() + at, sizeof word);
    if ((word & k_high_bits) == 0 || is_ascii(text[at])) {
      at += (word & k_high_bits) == 0 ? sizeof word : 1;
      continue;
    }
    const std::string_view rest = text.substr(at);
    const std::string_view run(rest.begin(), std::ranges::find_if(rest, is_ascii));
    if (const size_t bad = util::first_invalid_utf8(run); bad != std::string_view::npos) return at + bad;
    at += run.size();
  }
  return std::string_view::npos;
}

}  // namespace datacharter::sniff
