"""What reaches moto. A test can answer in moto's place."""

from io import BytesIO
from typing import NamedTuple

from werkzeug import Request, Response


class Sent(NamedTuple):
    method: str
    bucket: str
    key: str
    query: dict
    headers: dict
    body: bytes

    @property
    def signer(self):
        """The access key, the region and the service."""
        key, _, region, service, _ = self.headers["Authorization"].split("=")[1].split("/")[:5]
        return key, region, service


def refusal(status, code, **headers):
    return Response(f"<Error><Code>{code}</Code><Message>for sam</Message></Error>", status, headers)


class Wire:
    def __init__(self, app):
        self._app, self.sent, self.answer = app, [], lambda sent: None

    @property
    def s3(self):
        return [sent for sent in self.sent if sent.signer[2] == "s3"]

    def __call__(self, environ, start_response):
        request, answer = Request(environ), None
        environ["wsgi.input"] = BytesIO(body := request.get_data())
        if "Authorization" in request.headers:
            bucket, _, key = request.path[1:].partition("/")
            self.sent.append(sent := Sent(request.method, bucket, key, dict(request.args), dict(request.headers), body))
            answer = self.answer(sent)
        return (answer or self._app)(environ, start_response)
