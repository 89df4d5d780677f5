"""The user's `join` and `split` of persons. Each names two authorships."""

from typing import NamedTuple

import pyarrow as pa

Authorship = tuple[str, int]


class Decision(NamedTuple):
    same: bool
    a: Authorship
    b: Authorship


def in_force(decisions: pa.Table) -> list[Decision]:
    """The decisions on persons, the latest first, without those that later ones contradict."""
    rows = [row for row in decisions.to_pylist() if row["subject"] == "person"]
    kept: list[Decision] = []
    joined: dict[Authorship, set[Authorship]] = {}
    parted: dict[Authorship, set[Authorship]] = {}
    for row in sorted(rows, key=lambda row: -row["number"]):
        a, b = (row["id_a"], row["position_a"]), (row["id_b"], row["position_b"])
        with_a, with_b = joined.get(a, {a}), joined.get(b, {b})
        if row["same"] and not any(parted.get(each, set()) & with_b for each in with_a):
            joined |= dict.fromkeys(with_a | with_b, with_a | with_b)
        elif not row["same"] and b not in with_a:
            parted.setdefault(a, set()).add(b)
            parted.setdefault(b, set()).add(a)
        else:
            continue
        kept.append(Decision(row["same"], a, b))
    return kept
