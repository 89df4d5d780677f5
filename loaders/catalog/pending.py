"""Which inputs a load must read, and which earlier loads they take the place of."""

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, TypeAlias

from loaders.catalog.history import Load, LoadHistory
from loaders.target import Target
from mr.errors import BibmillError
from mr.model.output import Origin
from mr.model.tables import EXPORTS, PUBLICATIONS, REJECTS

Mode: TypeAlias = Literal["replace", "merge"] | None


def pending(target: Target, origins: Sequence[Origin], mode: Mode) -> list[Origin]:
    """The origins that a load must read, in order. Raises if it may not, or it takes --replace or --merge to know."""
    history = LoadHistory.of(target)
    with target.explained():
        history.check_room(bibliographic=any(origin.is_bibliographic for origin in origins))
        unread = {id(o) for source, own in _by_source(origins).items() for o in _unread(history, source, own, mode)}
        due = [origin for origin in origins if id(origin) in unread]
        going = superseded(history, due, mode)
        if mode is None:
            _check_dumps(history, due, origins)
        if due:
            touched = {PUBLICATIONS.name if origin.is_bibliographic else origin.source for origin in due}
            history.check_tables(touched, emptied(history, going) if mode == "replace" else ())
    return due


def superseded(history: LoadHistory, origins: Sequence[Origin], mode: Mode) -> list[Load]:
    """The loads that go. Their records go with them, unless another input has them too."""
    going = []
    for source, group in _by_source(origins).items() if history.loads else ():
        paths, contents = {origin.path for origin in group}, _Contents(source, group)
        for load in history.by_source[source]:
            # A load with --limit holds nothing that the whole file lacks. With --merge another such load only adds.
            is_read_again = any(not o.partial or (load.partial and mode is None) for o in contents.of(load))
            if is_read_again or (mode == "replace" and (source not in EXPORTS or load.location in paths)):
                going.append(load)
    return going


def emptied(history: LoadHistory, going: Sequence[Load]) -> set[str]:
    """The sources all of whose loads go."""
    gone = {load.number for load in going}
    return {load.source for load in going} - {load.source for load in history.loads if load.number not in gone}


def described(loads: Sequence[Load]) -> str:
    """Such as `89 dblp records from a.xml`, for each source."""
    groups = defaultdict(list)
    for load in loads:
        groups[load.source].append(load)
    texts = []
    for source, group in groups.items():
        counts, names = [load.records for load in group], list(dict.fromkeys(load.input for load in group))
        count = "all" if None in counts else f"{sum(filter(None, counts)):,}"
        inputs = ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)
        texts.append(f"{count} {source} record{'s' * (count != '1')} from {inputs}")
    return "; ".join(texts)


class _Contents:
    """Finds the origins that have the content of a load."""

    def __init__(self, source: str, origins: Sequence[Origin]) -> None:
        self._is_export = source in EXPORTS
        self._origins: dict[str | None, list[Origin]] = defaultdict(list)
        for origin in origins:
            self._origins[origin.digest].append(origin)
        self._origins.pop(None, None)

    def of(self, load: Load) -> list[Origin]:
        """A copy of an export is another input, whose records count again. A file that was moved is the same one."""
        origins = self._origins.get(load.digest, [])
        if self._is_export and origins and load.path and _is_there(load.path):
            return [origin for origin in origins if origin.path == load.path]
        return origins


def _is_there(path: str) -> bool:
    """A file in an archive is there as long as the archive is."""
    try:
        return bool(os.stat(path))  # noqa: PTH116, for speed
    except OSError as error:
        return isinstance(error, NotADirectoryError)


def _unread(history: LoadHistory, source: str, group: list[Origin], mode: Mode) -> list[Origin]:
    """The origins of one source that would change the database."""
    is_whole = all(history.has(name) for name, sources in history.sources.items() if sources)
    loads = history.by_source[source] if is_whole else []
    is_export = source in EXPORTS
    # Of the same content twice only the later matters.
    distinct = {(o.digest or o, o.path if is_export else None): o for o in reversed(group)}
    group = list(distinct.values())[::-1]
    if not loads:
        return group
    # What was set aside may be readable now, say with its DTD beside it, so --replace tries again.
    flawed = {row["input"] for row in history.rows(REJECTS)} if mode == "replace" else ()
    contents = _Contents(source, group)
    places = {
        origin: place
        for place, load in enumerate(loads)
        if not (load.partial or load.input in flawed)
        for origin in contents.of(load)
        if not origin.new_key
        # Rows without a key would come out the same, so only --replace has them read again.
        if not load.outdated or origin.outdated or (_lacks_key(origin) and mode != "replace")
    }
    if is_export:  # its records replace none, so their order does not matter
        inputs = defaultdict(list)
        for load in loads if mode == "replace" else ():
            inputs[load.location].append(load)
        return [o for o in group if o not in places or len(inputs[o.path]) > 1 or (mode == "replace" and o.partial)]
    if mode != "replace":  # nor does that of rows without a key
        group = [origin for origin in group if not (_lacks_key(origin) and origin in places)]
    done, last = 0, -1
    # Inputs that were loaded in this very order are done. From the first other one on, each must be read, since it has
    # to win over that one.
    while done < len(group) and places.get(group[done], -1) > last:
        last = places[group[done]]
        done += 1
    if mode == "replace" and not (done == len(group) == len(loads) and not any(o.partial for o in group)):
        done = 0
    return group[done:]


def _check_dumps(history: LoadHistory, due: Sequence[Origin], given: Sequence[Origin]) -> None:
    """Another dump of a stored source may be a new release, or more records."""
    for source, group in _by_source(due).items() if history.loads else ():
        contents = _Contents(source, group)
        loads = [load for load in history.by_source[source] if not (load.partial and contents.of(load))]
        whole = {_content(load.digest) for load in loads if not load.partial} - {None}
        if loads and (origin := next((o for o in group if not o.additive and _content(o.digest) not in whole), None)):
            raise BibmillError(
                f"{history.target} already has {source} records, from {loads[-1].input}. Add --replace "
                f"if {origin.name} is to take their place, or --merge to keep them and add its records.\n"
                f"--replace would drop {described(superseded(history, given, 'replace'))}."
            )


def _content(digest: str | None) -> str | None:
    """Without the mark of --years and --keep: another part of the same dump is no new release."""
    return digest and digest.partition("?")[0]


def _lacks_key(origin: Origin) -> bool:
    return not (origin.additive or origin.is_bibliographic)


def _by_source(origins: Sequence[Origin]) -> dict[str, list[Origin]]:
    groups = defaultdict(list)
    for origin in origins:
        groups[origin.source].append(origin)
    return groups
