import pytest

from memory_lifecycle.lake.s3 import folder_at


@pytest.fixture
def s3_root(bucket):
    return folder_at(f"s3://{bucket}/memory")


@pytest.fixture(params=["folder", "s3"])
def root(request, tmp_path):
    return request.getfixturevalue("s3_root") if request.param == "s3" else folder_at(str(tmp_path / "lake"))
