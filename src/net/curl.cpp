#include "datacharter/net/curl.hpp"

#include <curl/curl.h>

#include "datacharter/util/error.hpp"

namespace datacharter::net {

std::shared_ptr<void> new_transfer() {
  static const CURLcode ready = curl_global_init(CURL_GLOBAL_DEFAULT);
  std::shared_ptr<void> easy(curl_easy_init(), curl_easy_cleanup);
  if (ready != CURLE_OK || !easy)
    throw Error("cannot start libcurl. The process may be out of open files: lower --jobs.");
  return easy;
}

std::shared_ptr<curl_slist> curl_list(const util::Strings& lines) {
  curl_slist* list = nullptr;
  for (const auto& line : lines) list = curl_slist_append(list, line.c_str());
  return {list, curl_slist_free_all};
}

}  // namespace datacharter::net
