"""Serves a folder on loopback, over HTTPS and as an S3 bucket that checks each request's signature."""

import hashlib
import hmac
import http.server
import pathlib
import ssl
import sys
import threading
import urllib.parse

SECRET = "PLANTED-secret"


class Files(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        file = pathlib.Path(folder + urllib.parse.unquote(urllib.parse.urlsplit(self.path).path))
        if not file.is_file():
            return self.reply(404)
        content = file.read_bytes()
        if "Range" not in self.headers:
            return self.reply(200, content)
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        return self.reply(206, content[first : last + 1], f"bytes {first}-{last}/{len(content)}")

    def do_HEAD(self):
        self.do_GET()

    def reply(self, status, body=b"", content_range=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if content_range:
            self.send_header("Content-Range", content_range)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)


class Bucket(Files):
    def do_GET(self):
        address = urllib.parse.urlsplit(self.path)
        if not self.is_signed(address):
            return self.reply(403)
        if "list-type" not in address.query:
            return super().do_GET()
        files = sorted(pathlib.Path(folder + address.path).iterdir())
        items = "".join(f"<Contents><Key>{f.name}</Key><Size>{f.stat().st_size}</Size></Contents>" for f in files)
        return self.reply(200, f"<ListBucketResult>{items}</ListBucketResult>".encode())

    def is_signed(self, address):
        """AWS Signature Version 4."""
        if "Authorization" not in self.headers:
            return False
        fields = dict(part.strip().split("=") for part in self.headers["Authorization"].split(" ", 1)[1].split(","))
        names = fields["SignedHeaders"]
        headers = "".join(f"{name}:{self.headers[name]}\n" for name in names.split(";"))
        query = "&".join(sorted(address.query.split("&")))
        request = [self.command, address.path, query, headers, names, self.headers["x-amz-content-sha256"]]
        scope = fields["Credential"].split("/", 1)[1]
        digest = hashlib.sha256("\n".join(request).encode()).hexdigest()
        key = f"AWS4{SECRET}".encode()
        for text in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{self.headers['x-amz-date']}\n{scope}\n{digest}"]:
            key = hmac.digest(key, text.encode(), "sha256")
        return key.hex() == fields["Signature"]


folder, certificate, private_key, https_port, s3_port = sys.argv[1:]
secure = http.server.ThreadingHTTPServer(("127.0.0.1", int(https_port)), Files)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(certificate, private_key)
secure.socket = context.wrap_socket(secure.socket, server_side=True)
threading.Thread(target=secure.serve_forever, daemon=True).start()
http.server.ThreadingHTTPServer(("127.0.0.1", int(s3_port)), Bucket).serve_forever()
