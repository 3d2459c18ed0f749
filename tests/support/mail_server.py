"""Usage: mail_server.py FOLDER none|starttls|implicit

An SMTP server on loopback that needs a login. It prints its port, and writes each message as JSON into the folder.
"""

import asyncio
import email
import email.policy
import json
import pathlib
import ssl
import subprocess
import sys

from aiosmtpd.smtp import SMTP, AuthResult

folder = pathlib.Path(sys.argv[1])
tls = sys.argv[2]


class Inbox:
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.strict)
        mail = {
            "recipients": envelope.rcpt_tos,
            "headers": "\n".join(f"{name}: {value}" for name, value in message.items()),
            "body": message.get_body().get_content(),
        }
        (folder / "mail.json").write_text(json.dumps(mail))
        return "250 OK"


def log_in(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login, given.password) == (b"ana", b"right-password"), handled=False)


def self_signed():
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mail.localhost -keyout key.pem -out certificate.pem"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    return context


async def serve():
    starttls = self_signed() if tls == "starttls" else None
    implicit = self_signed() if tls == "implicit" else None

    def session():
        return SMTP(
            Inbox(),
            hostname="localhost",
            authenticator=log_in,
            auth_required=True,
            auth_require_tls=bool(starttls),
            tls_context=starttls,
        )

    server = await asyncio.get_running_loop().create_server(session, "127.0.0.1", 0, ssl=implicit)
    print(f"port {server.sockets[0].getsockname()[1]}.", flush=True)
    await server.serve_forever()


asyncio.run(serve())
