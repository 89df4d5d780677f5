from tests.browser import browser  # noqa: F401
from tests.library import library_file, library_with_and_without_index  # noqa: F401
