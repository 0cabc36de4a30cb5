"""A client that signs in as the UI does, and the phone of someone with a second factor."""

import base64
import time

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from rest_framework.test import APIClient

PASSWORD, OTHER = "quiet pleural recess", "another long phrase"
SESSION = "/api/v1/session/"


def code_for(secret, steps=0):
    """By another library than the one that checks it."""
    return TOTP(base64.b32decode(secret), 6, SHA1(), 30).generate(time.time() + 30 * steps).decode()


class Browser(APIClient):
    def __init__(self):
        super().__init__(enforce_csrf_checks=True)
        self.default_format = "json"
        self.get(SESSION)

    def send(self, path, body=None, method="post"):
        return getattr(self, method)(path, body, HTTP_X_CSRFTOKEN=self.cookies["csrftoken"].value)

    def sign_in(self, username="first", password=PASSWORD, **more):
        return self.send(SESSION, {"username": username, "password": password, **more})

    def accept(self, link, password=PASSWORD, **more):
        body = {"secret": link.partition("#")[2], "password": password, **more}
        return self.send("/api/v1/invitations/accept/", body)
