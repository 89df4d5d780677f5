"""The import rules of docs/architecture.md. An import inside a function counts; one for annotations alone does not."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {"mr": {"mr"}, "loaders": {"mr", "loaders"}, "bibmill": {"mr", "loaders", "bibmill"}}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path.relative_to(ROOT)
    for package in MAY_IMPORT
    for path in (ROOT / package).rglob("*.py")
}


def imported(node):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        names = (f"{node.module}.{alias.name}" for alias in node.names)
        yield from (name if name in FILES else node.module for name in names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


@pytest.fixture(scope="module")
def imports():
    """Pairs of a file and another of ours that it imports."""
    trees = {path: ast.parse((ROOT / path).read_bytes()) for path in FILES.values()}
    pairs = {(path, FILES[name]) for path, tree in trees.items() for name in imported(tree) if name in FILES}
    assert (Path("bibmill/cli.py"), Path("mr/errors.py")) in pairs
    return sorted(pair for pair in pairs if pair[0] != pair[1])


def test_mr_imports_nothing_of_ours_and_loaders_only_mr(imports):
    assert [(user, used) for user, used in imports if used.parts[0] not in MAY_IMPORT[user.parts[0]]] == []


def test_no_circle_between_the_files_and_folders_of_any_folder(imports):
    """A circle of modules is one of these too, in the folder that has them all."""
    graph = defaultdict(set)
    for user, used in imports:
        depth = next(depth for depth, (a, b) in enumerate(zip(user.parts, used.parts, strict=False), 1) if a != b)
        graph["/".join(user.parts[:depth])].add("/".join(used.parts[:depth]))
    TopologicalSorter(graph).prepare()  # raises CycleError, which names the circle
