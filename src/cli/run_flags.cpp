#include "datacharter/cli/run_flags.hpp"

#include <CLI/CLI.hpp>

#include "datacharter/util/error.hpp"

namespace datacharter::cli {

void add_setting(CLI::App& command, const workspace::SettingSpec& spec, run::Flags& flags) {
  const std::string name = "--" + util::replace_all(spec.key, "_", "-");
  const auto take = [&spec, &flags, name](const util::Strings& values) {
    workspace::Settings trial;
    try {
      for (const auto& value : values) spec.assign(trial, value);
    } catch (const Error& error) {
      throw Error("{}: {}", name, error.what());
    }
    flags[spec.key] = values;
    return true;
  };
  CLI::Option* option = nullptr;
  if (spec.placeholder.empty()) {
    option =
        command.add_flag_function(name, [take](int64_t count) { take({count > 0 ? "true" : "false"}); }, spec.help);
  } else {
    option = command.add_option(name, CLI::callback_t(take), spec.help)->type_name(spec.placeholder);
    if (spec.repeatable) option->take_all();
  }
  option->group(spec.group);
}

void add_headers(CLI::App& command, util::Strings& headers) {
  command.add_option("--header", headers, "Add an HTTP header to each request; repeatable")
      ->option_text("'NAME: VALUE'")
      ->allow_extra_args(false)
      ->group("Agent");
}

}  // namespace datacharter::cli
