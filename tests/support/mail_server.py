"""An SMTP server on loopback that needs a login. It writes its port, and each message as JSON, into the folder given."""

import asyncio
import email
import email.policy
import json
import pathlib
import sys

from aiosmtpd.smtp import SMTP, AuthResult

folder = pathlib.Path(sys.argv[1])


class Inbox:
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


async def serve():
    def session():
        return SMTP(Inbox(), hostname="localhost", authenticator=log_in, auth_required=True, auth_require_tls=False)

    server = await asyncio.get_running_loop().create_server(session, "127.0.0.1", 0)
    print(f"port {server.sockets[0].getsockname()[1]}.", flush=True)
    await server.serve_forever()


asyncio.run(serve())
