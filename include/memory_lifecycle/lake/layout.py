"""Where everything lies in the lake, and the secret that keeps user ids out of its public tables."""

import hashlib
import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NoReturn

from memory_lifecycle import clock, sealing
from memory_lifecycle.errors import REPAIR, DamagedError, RefusedError
from memory_lifecycle.lake.folder import Folder
from memory_lifecycle.lake.s3 import folder_at
from memory_lifecycle.private import keyed_hash

FORMAT_FILE = "format.json"
FORMAT_VERSION = 1
FORMAT = json.dumps({"version": FORMAT_VERSION}).encode()
SECRET, SEAL = "private/secret", "secret.check"
SET_BACK = "witness/set-back"  # unless empty, it names the witness that the lake was found to lack


class MovedError(RefusedError):
    def __init__(self, url: str, place: str) -> None:
        super().__init__(f"the lake {url} has moved to {place}; run `memory-lifecycle connect --yes` to follow it")
        self.place = place


@dataclass(frozen=True)
class Lake:
    root: Folder
    elsewhere: Callable[[str], Folder] = folder_at  # opens another place with the lake's credentials

    @classmethod
    def open(cls, root: Folder, elsewhere: Callable[[str], Folder] = folder_at) -> "Lake":
        try:
            marker = json.loads(root.read(FORMAT_FILE))
            version = int(marker["version"])
        except FileNotFoundError:
            marker, version = {}, FORMAT_VERSION
        except (ValueError, KeyError, TypeError):
            raise DamagedError(root.url(FORMAT_FILE)) from None
        if version > FORMAT_VERSION:
            raise RefusedError(
                f"{root.url()} has format {version}; this release reads up to {FORMAT_VERSION}. Upgrade."
            )
        if place := marker.get("moved_to"):
            raise MovedError(root.url(), place)
        return cls(replace(root, private=root.full("private")), elsewhere)

    def private(self, name: str, tenant: str) -> Folder:
        return self.root / f"private/{name}/tenant={tenant}"

    def tenants_in(self, name: str) -> list[str]:
        """The ids of those that have this folder under `private/`."""
        folders = self.root.names(f"private/{name}")
        return [folder.removeprefix("tenant=") for folder in folders if folder.startswith("tenant=")]

    @cached_property
    def keyed(self) -> Callable[[str], str]:
        """A hash function that only a holder of the lake's secret can test a guess against."""
        return partial(keyed_hash, self._secret())

    @cached_property
    def sealing_key(self) -> bytes:
        """Opens the ids that the console gives to DAG runs."""
        return hashlib.blake2b(key=self._secret(), person=b"parameters", digest_size=32).digest()

    def sealed(self, text: str) -> str:
        return sealing.seal(sealing.public(self.sealing_key), text)

    @property
    def is_sealed(self) -> bool:
        """From then on, a secret that has changed is refused."""
        return len(self._seal) == 64

    @cached_property
    def _seal(self) -> bytes:
        with suppress(FileNotFoundError):
            return self.root.read(SEAL)
        return b""

    def seal(self) -> None:
        self.root.write(SEAL, seal := _digest(self.root.read(SECRET)))
        vars(self)["_seal"] = seal

    def leave_witness(self) -> str:
        """Whoever keeps its name outside the lake can tell later whether the lake has been set back."""
        self.root.write(name := f"witness/runs/{clock.now():%Y-%m-%dT%H%M%S%f}", b"1")
        return name

    def expect_witness(self, name: str) -> None:
        """If it is missing, every change is refused from now on, whoever asks."""
        if not self.root.exists(name):
            self.root.write(SET_BACK, name.encode())

    @cached_property
    def missing_witness(self) -> str:
        with suppress(FileNotFoundError):
            return self.root.read(SET_BACK).decode()
        return ""

    def accept_setback(self) -> None:
        self.root.write(self.missing_witness, b"1")
        self.root.write(SET_BACK, b"")

    def require_current(self) -> None:
        if self.missing_witness:
            raise RefusedError(
                f"{self.root.url()} has been set back to an earlier state, and lacks the holds and erasures since. "
                f"Place those holds again, {REPAIR}, and repeat those erasures"
            )

    def refuse_secret(self, why: str) -> NoReturn:
        """With another secret no search would match a namespace, and used records would look unused."""
        raise RefusedError(f"{self.root.url(SECRET)} {why}; restore it from a backup") from None

    def _secret(self) -> bytes:
        if not self.root.exists(FORMAT_FILE):
            if not self.is_sealed:
                self.root.create(SECRET, secrets.token_bytes(32))
                self.seal()
            self.root.create(FORMAT_FILE, FORMAT)
        try:
            key = self.root.read(SECRET)
        except FileNotFoundError:
            self.refuse_secret("is missing")
        if len(key) != 32 or (self.is_sealed and self._seal != _digest(key)):
            self.refuse_secret(f"is not the one that {SEAL} was made from")
        return key


def _digest(secret: bytes) -> bytes:
    return hashlib.sha256(secret).hexdigest().encode()
