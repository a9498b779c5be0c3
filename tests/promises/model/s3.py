"""What the lake uses of S3, in memory. Leases lapse only on S3, and moto is too slow for thousands of schedules."""

import errno
import hashlib
from datetime import UTC, datetime
from email.utils import format_datetime
from io import BytesIO


class MemoryS3:
    """One bucket, without versions."""

    def __init__(self, objects=()):
        self.objects = dict(objects)

    def call(self, operation, **params):
        return getattr(self, f"_{operation}")(params.get("Key"), params)

    def _head_object(self, key, _):
        return self._find(key) | {"ResponseMetadata": {"HTTPHeaders": {"date": format_datetime(_second(), True)}}}

    def _get_object(self, key, _):
        return self._find(key) | {"Body": BytesIO(self._find(key)["Body"])}

    def _put_object(self, key, params):
        if "IfNoneMatch" in params and key in self.objects:
            raise FileExistsError(errno.EEXIST, "At least one of the pre-conditions you specified did not hold")
        if "IfMatch" in params and params["IfMatch"] != self._find(key)["ETag"]:
            raise OSError(errno.EINVAL, "At least one of the pre-conditions you specified did not hold")
        body = params["Body"]
        self.objects[key] = {
            "Key": key,
            "Body": body,
            "Size": len(body),
            "ETag": hashlib.md5(body).hexdigest(),
            "LastModified": _second(),
            "Metadata": params.get("Metadata", {}),
        }
        return {"ETag": self.objects[key]["ETag"]}

    def _delete_objects(self, _, params):
        for each in params["Delete"]["Objects"]:
            self._delete_object(each["Key"], params)
        return {}

    def _delete_object(self, key, _):
        self.objects.pop(key, None)

    def _list_objects_v2(self, _, params):
        found = [self.objects[key] for key in sorted(key for key in self.objects if key.startswith(params["Prefix"]))]
        found = [entry for entry in found if entry["Key"] > params.get("StartAfter", "")]
        folders = set()
        if "Delimiter" in params:
            split = [(entry, *entry["Key"].removeprefix(params["Prefix"]).partition("/")[:2]) for entry in found]
            folders = {f"{params['Prefix']}{name}/" for _, name, slash in split if slash}
            found = [entry for entry, _, slash in split if not slash]
        return {"IsTruncated": False, "Contents": found, "CommonPrefixes": [{"Prefix": name} for name in folders]}

    def _list_object_versions(self, *_):
        return {"IsTruncated": False}

    def _find(self, key):
        if key not in self.objects:
            raise FileNotFoundError(errno.ENOENT, "The specified key does not exist.")
        return self.objects[key]


def _second():
    return datetime.now(UTC).replace(microsecond=0)
