"""Where everything lies in the lake, and the secret that keeps user ids out of its public tables."""

import hashlib
import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NoReturn

from memory_lifecycle.errors import DamagedError, RefusedError
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.s3 import folder_at
from memory_lifecycle.private import keyed_hash

FORMAT_VERSION = 1
SECRET, SEAL = "private/secret", "secret.check"


@dataclass(frozen=True)
class Lake:
    root: Folder
    elsewhere: Callable[[str], Folder] = folder_at  # opens another place with the lake's credentials

    @classmethod
    def open(cls, root: Folder, elsewhere: Callable[[str], Folder] = folder_at) -> "Lake":
        try:
            version = int(json.loads(root.read("format.json"))["version"])
        except FileNotFoundError:
            version = FORMAT_VERSION
        except (ValueError, KeyError, TypeError):
            raise DamagedError(root.url("format.json")) from None
        if version > FORMAT_VERSION:
            raise RefusedError(
                f"{root.url()} has format {version}; this release reads up to {FORMAT_VERSION}. Upgrade."
            )
        return cls(replace(root, private=root.full("private")), elsewhere)

    def private(self, name: str, tenant: str) -> Folder:
        return self.root / f"private/{name}/tenant={tenant}"

    @cached_property
    def keyed(self) -> Callable[[str], str]:
        """A hash function that only a holder of the lake's secret can test a guess against."""
        return partial(keyed_hash, self._secret())

    @cached_property
    def sealing_key(self) -> bytes:
        """Opens the ids that the console gives to DAG runs."""
        return hashlib.blake2b(key=self._secret(), person=b"parameters", digest_size=32).digest()

    @cached_property
    def is_sealed(self) -> bool:
        """From then on, a secret that has changed is refused."""
        return self.root.exists(SEAL)

    def seal(self) -> None:
        self.root.create(SEAL, _digest(self.root.read(SECRET)))
        vars(self)["is_sealed"] = True

    def refuse_secret(self, why: str) -> NoReturn:
        """With another secret no search would match a namespace, and used records would look unused."""
        raise RefusedError(f"{self.root.url(SECRET)} {why}; restore it from a backup") from None

    def _secret(self) -> bytes:
        if not self.root.exists("format.json"):
            if not self.is_sealed:
                self.root.create(SECRET, secrets.token_bytes(32))
                self.seal()
            self.root.create("format.json", json.dumps({"version": FORMAT_VERSION}).encode())
        try:
            key = self.root.read(SECRET)
        except FileNotFoundError:
            self.refuse_secret("is missing")
        if len(key) != 32 or (self.is_sealed and self.root.read(SEAL) != _digest(key)):
            self.refuse_secret(f"is not the one that {SEAL} was made from")
        return key


def _digest(secret: bytes) -> bytes:
    return hashlib.sha256(secret).hexdigest().encode()
