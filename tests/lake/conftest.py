import pytest

from memory_lifecycle.lake.folder import Folder


@pytest.fixture
def s3_root(bucket):
    return Folder.at(f"s3://{bucket}/memory")


@pytest.fixture(params=["folder", "s3"])
def root(request, tmp_path):
    return request.getfixturevalue("s3_root") if request.param == "s3" else Folder.at(str(tmp_path / "lake"))
