"""Invented research teams whose names are as skewed as PubMed's today.

Two in five are in China, so that `Y. Wang` is one authorship in 150. The other family names follow the census table.
A team is a function of its number, so it recurs in every file.
"""

import random
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

from benchmarks.generate import SYLLABLES
from mr.match.persons.frequency import table

TEAMS = 1_000_000
CHINESE_FAMILIES = """Wang Zhang Li Liu Chen Yang Wu Zhao Huang Zhou Xu Sun Zhu Lin Yu Lu Hu Ma Guo He Gao Jiang Zheng
Luo Tang Song Han Shi Liang Xie Cao Shen Cheng Wei Feng Deng Yan Peng Pan Jin Dong Yuan Zeng Xiao Cai Ding Fan Du Ye Su
Tian Ren Fu Yao Cui Dai Fang Tan Zhong Gu Qin Liao Xia Yin Qian Jia Hou Qiu Meng Xiong Zou Xue Bai Mao Shao Duan Wan"""
CHINESE_SYLLABLES = """yan xiao jing wei yu jun li hui yi xin ying hong jie yang ming hao qing zhi yong jian lei feng
chen lin hua yuan bin fang qi wen tao xue jia ping bo min yun dong fei peng gang chao dan ling meng kai rui shu zhen
long na ning cheng guo hai jin liang mei qian sheng ting xiang yue zhong"""
FREQUENT_GIVEN = "David Michael John Maria Robert Peter Thomas Daniel James Anna Paul Sarah Laura Mark José Andreas"
COUNTRIES = ["USA", "USA", "USA", "UK", "Germany", "Japan", "Italy", "France", "Canada", "Spain", "India", "Brazil"]


class Person(NamedTuple):
    family: str
    given: str
    orcid: str


class Team(NamedTuple):
    members: list[Person]  # the head first
    affiliation: str
    subject: float  # from 0 to 1


class Names(NamedTuple):
    names: list[str]
    weights: list[float]  # cumulative

    def draw(self, chance: random.Random) -> str:
        return chance.choices(self.names, cum_weights=self.weights)[0]


def zipf(names: list[str], flat: float) -> Names:
    """The higher `flat`, the less the first names stand out."""
    return Names(names, list(accumulate(1 / (rank + flat) for rank in range(len(names)))))


@cache
def populations() -> dict[str, Names]:
    chance = random.Random(0)
    invented = ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 3))).title() for _ in range(500_000)]
    invented = [name.replace("e", "é", number % 12 == 0) for number, name in enumerate(invented)]
    names, levels, asian = table()
    listed = [(name.title(), 10 ** (level / 10)) for name, level in zip(names.to_pylist(), levels, strict=False)]
    listed = [(name, weight / (10 if asian[row] else 1)) for row, (name, weight) in enumerate(listed)]
    return {
        "Chinese family": zipf(CHINESE_FAMILIES.split(), 3.5),
        "syllable": zipf(CHINESE_SYLLABLES.split(), 16),
        "listed family": Names([name for name, _ in listed], list(accumulate(weight for _, weight in listed))),
        "rare family": zipf(invented, 2000),
        "given": zipf(FREQUENT_GIVEN.split() + invented[-20_000:], 12),
        "place": zipf(invented[-30_000:-20_000], 20),
        "field": zipf(invented[-30_300:-30_000], 3),
    }


def person(chance: random.Random, chinese: bool) -> Person:
    names = populations()
    if chinese:
        family = names["Chinese family"].draw(chance)
        given = "".join(names["syllable"].draw(chance) for _ in range(chance.choice((1, 2, 2)))).title()
    else:
        family = names["listed family" if chance.random() < 0.45 else "rare family"].draw(chance)
        given = names["given"].draw(chance) + f" {chance.choice('ABCDEJLMRS')}" * (chance.random() < 0.35)
    return Person(family, given, "-".join(f"{chance.randrange(10_000):04}" for _ in range(4)))


@lru_cache(20_000)
def team(number: int) -> Team:
    chance, names = random.Random(number), populations()
    in_china = chance.random() < 0.4
    members = [person(chance, in_china) for _ in range(chance.randint(6, 14))]
    field, other, university, city = (names[kind].draw(chance) for kind in ("field", "field", "place", "place"))
    address = f"{city} {chance.randrange(10**5):05}, {'China' if in_china else chance.choice(COUNTRIES)}"
    affiliation = f"Department of {field} and {other}, School of Medicine, {university} University, {address}."
    return Team(members, affiliation, chance.random())


def some_team(chance: random.Random) -> Team:
    """The busiest writes one paper in a thousand, and most write a handful."""
    return team(int(TEAMS * chance.random() ** 2))
