#include "datacharter/util/regex.hpp"
#include "support/harmable.hpp"

namespace datacharter::test {

namespace {

/// `tls` is as the server's script takes it.
class Inbox {
public:
  // Debian's package is for Debian's Python, which may not be the first on the path.
  explicit Inbox(const std::string& tls = "none")
      : m_server({std::filesystem::exists("/usr/bin/python3") ? "/usr/bin/python3" : "python3",
                  DATACHARTER_SOURCE_DIR "/tests/support/mail_server.py", m_folder.path().string(), tls},
                 {}) {
    m_server.await("port ", 1);
  }

  std::string port() const { return util::Regex(R"(port (\d+)\.)").search(m_server.output())->at(1); }
  std::string certificate() const { return m_folder.path("certificate.pem"); }
  Json latest() const { return util::parse_json(m_folder.read("mail.json")); }

private:
  Folder m_folder;
  Process m_server;
};

}  // namespace

TEST_CASE_METHOD(Harmable, "an alert reaches a real mail server and a webhook, with user text only as text") {
  const Inbox inbox;
  Endpoint webhook(in_order({say("ok")}));
  environment.insert({{"DATACHARTER_SMTP_URL", "smtp://127.0.0.1:" + inbox.port()},
                      {"DATACHARTER_SMTP_FROM", "evals@example.com"},
                      {"DATACHARTER_SMTP_USER", "ana"},
                      {"DATACHARTER_SMTP_PASSWORD", "right-password"},
                      {"DATACHARTER_WEBHOOK_URL", webhook.address() + "/hook-token/"}});
  write("eval.config.yaml", "notify: [ana@example.com, bo@example.com]\n");
  std::filesystem::remove(folder.path("evals/main.yaml"));
  numbered_cases(8, "é<!channel>\r\nBcc: eve@example.com\r\n.\r\n");
  eval();
  CHECK(webhook.requests().empty());
  spoil_guide();
  CHECK_THAT(eval().err, !says("not sent"));

  const Json mail = inbox.latest();
  CHECK(mail["recipients"] == Json{"ana@example.com", "bo@example.com"});
  CHECK_THAT(util::text_of(mail, "headers"), says("Subject: datacharter: 1 suite regressed") && says("Message-ID: <") &&
                                                 !says("eve") && !says("channel"));
  CHECK_THAT(util::text_of(mail, "body"), says("é<!channel>") && says("terms.md") && says("Broke: c1"));
  REQUIRE(webhook.requests().size() == 1);
  CHECK(webhook.requests()[0].target == "/hook-token/");
  CHECK_THAT(util::dump(webhook.requests()[0].body), says("&lt;!channel&gt;") && !says("<"));

  environment["DATACHARTER_SMTP_PASSWORD"] = "wrong-password";
  webhook.play(in_order({failure(404, "no hook-token here")}));
  const Result failed = eval();
  CHECK(failed.status == 0);
  CHECK_THAT(failed.err, says("mail alert was not sent") && says("webhook alert was not sent: the server replied 404"));
  CHECK_THAT(failed.all_output() + folder.read_all(".datacharter"), !says("-password") && !says("hook-token"));
}

TEST_CASE_METHOD(Harmable, "mail goes over TLS to a server that is trusted, past an address that is refused") {
  const std::string tls = GENERATE("starttls", "implicit");
  const Inbox inbox(tls);
  // libcurl knows this name for loopback, while we treat it as any other machine's.
  environment.insert(
      {{"DATACHARTER_SMTP_URL", (tls == "implicit" ? "smtps" : "smtp") + ("://mail.localhost:" + inbox.port())},
       {"DATACHARTER_SMTP_FROM", "evals@example.com"},
       {"DATACHARTER_SMTP_USER", "ana"},
       {"DATACHARTER_SMTP_PASSWORD", "right-password"}});
  write("eval.config.yaml", "notify: [gone@example.com, bo@example.com]\n");
  eval();
  spoil_guide();
  CHECK_THAT(eval({"--quiet"}).err, says("mail alert was not sent") && says("SSL_CERT_FILE"));
  CHECK(inbox.latest().is_discarded());

  environment["SSL_CERT_FILE"] = inbox.certificate();
  CHECK_THAT(eval().err, says("to gone@example.com") && says("550") && !says("bo@"));
  CHECK(inbox.latest()["recipients"] == Json{"bo@example.com"});
}

}  // namespace datacharter::test
