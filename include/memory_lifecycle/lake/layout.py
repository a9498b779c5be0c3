"""Where everything lies in the lake, and the secret that keeps user ids out of its public tables."""

import hashlib
import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from memory_lifecycle.errors import RefusedError
from memory_lifecycle.lake.folder import Folder

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Lake:
    root: Folder

    @classmethod
    def open(cls, root: Folder) -> "Lake":
        try:
            version = int(json.loads(root.read("format.json"))["version"])
        except FileNotFoundError:
            version = FORMAT_VERSION
        except (ValueError, KeyError, TypeError):
            raise RefusedError(f"{root.url('format.json')} is damaged; restore it from a backup") from None
        if version > FORMAT_VERSION:
            raise RefusedError(
                f"{root.url()} has format {version}; this release reads up to {FORMAT_VERSION}. Upgrade."
            )
        return cls(root)

    def table(self, name: str, tenant: str) -> Folder:
        return self.root / f"{name}/tenant={tenant}"

    def private(self, name: str, tenant: str) -> Folder:
        return self.table(f"private/{name}", tenant)

    @cached_property
    def keyed(self) -> Callable[[str], str]:
        """A hash function that only a holder of the lake's secret can test a guess against."""
        key = self._secret()
        return lambda text: hashlib.blake2b(text.encode(errors="surrogatepass"), key=key, digest_size=16).hexdigest()

    def _secret(self) -> bytes:
        if not self.root.exists("format.json"):
            self.root.create("private/secret", secrets.token_bytes(32))
            self.root.create("format.json", json.dumps({"version": FORMAT_VERSION}).encode())
        try:
            return self.root.read("private/secret")
        except FileNotFoundError:
            # With a new secret no search would match a namespace, and used records would look unused.
            raise RefusedError(f"{self.root.url('private/secret')} is missing; restore it from a backup") from None
