"""Anyone who can read a DAG run reads its parameters and its result, so what is personal in them is encrypted.

An id is sealed for the lake's own key. A correction's text is sealed for a key that is destroyed once it is used.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from memory_lifecycle.errors import UsageError

SEALED = "~sealed~"
SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.CHACHA20_POLY1305)


def public(key: bytes) -> str:
    return X25519PrivateKey.from_private_bytes(key).public_key().public_bytes_raw().hex()


def seal(public_key: str, text: str) -> str:
    sealed = SUITE.encrypt(text.encode(), X25519PublicKey.from_public_bytes(bytes.fromhex(public_key)))
    return SEALED + urlsafe_b64encode(sealed).decode()


def unseal(key: bytes, value: str) -> str:
    try:
        data = urlsafe_b64decode(value.removeprefix(SEALED))
        return SUITE.decrypt(data, X25519PrivateKey.from_private_bytes(key)).decode()
    except (InvalidTag, ValueError):
        raise UsageError("a parameter was sealed for another lake, or is damaged; fill in the form again") from None
