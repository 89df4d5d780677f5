"""Worker processes end with their parent."""

from tests.processes import finish, start


def test_a_worker_ends_if_its_parent_was_killed_while_it_started():
    script = "import time; from mr.mappers.processes import end_with_parent; end_with_parent(-1); time.sleep(30)"
    assert finish(start("-c", script)) == (1, "", "")
