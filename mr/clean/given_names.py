"""Frequent given names, by which `Ann Vell, Bo Tarn` is told from `García Márquez, Gabriel José`."""

# None that often starts a double family name, as `Martín`, `Lloyd` and `Ben` do.
_NAMES = """
    adam ahmed alan albert alberto alessandro alex alexander alexandra alice amanda amy ana andrea andreas andrew
    angela ann anna anne anthony antonio barbara brian bruno carl carlos carmen carol caroline catherine charles
    charlotte chris christian christina christine christopher claire claudia daniel daniela david deborah diana donald
    edward elena elizabeth emily emma eric erik eva fatima fernando francesca francesco francisco frank gabriel gary
    george giovanni giuseppe hannah hans helen hiroshi ian ivan jack james jan jane janet jason javier jean jeffrey
    jennifer jessica joao johannes john jonathan jorge jose joseph juan julia julie karen karl katherine kenneth kevin
    laura linda lisa luca luis manuel marco margaret maria marie mario mark markus marta mary matthew michael michelle
    miguel mohamed mohammad muhammad natalia nancy nicholas nicolas nicole olga patricia patrick paul paula pedro
    peter philip pierre rachel rebecca richard robert roberto ruth samuel sandra sara sarah sergey sophie stefan
    stephanie stephen steven susan thomas timothy victoria william wolfgang
    hao hui jian jie jing jun lei ming ping qiang tao wei xin ying yong
"""
GIVEN_NAMES = frozenset(_NAMES.split())
