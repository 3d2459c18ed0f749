#pragma once

#include "datacharter/author/case_drafts.hpp"
#include "datacharter/run/request.hpp"

namespace datacharter::draft {

struct DraftRequest {
  run::Request request;  ///< The workspace, and how to reach the model.
  std::string model;     ///< Empty for none.
  util::Strings from;    ///< Files and folders of queries.
  size_t most = 150;
};

struct Drafted {
  struct File {
    std::filesystem::path path;
    size_t cases = 0;
    bool model_written = false;
  };

  std::vector<File> files;
  std::map<author::DraftFlaw, size_t> dropped;
  size_t untested_rules = 0;  ///< Of the guides, when there was no model to write their cases.
  record::Usage usage;
  std::string stop_reason;  ///< The files have what was kept before then.
};

/// Writes new suites to `evals/drafts/`, and replaces no file. Throws for bad input, before any model is asked.
Drafted draft_suites(const DraftRequest& request, const run::Observer& observer);

}  // namespace datacharter::draft
