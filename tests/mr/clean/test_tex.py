import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mr.clean.tex import from_tex


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (r"{\'E}cole {\c{c}}a {\ss} Mart{\'\i}n \v Ziga", "École ça ß Martín Žiga"),
        (r"Erd\H{o}s \"{\i} {\AA}s \o{}re \L\'od\'z Nguy{\~{\^e}}n \k{a}", "Erdős ï Ås øre Łódź Nguyễn ą"),
        (r"\emph{In} {\em vivo} \textbf{b} \texttt{C} H\textsubscript{2}O", "In vivo b C H2O"),
        (r"$O(n^{2})$ -- in {\LaTeX} by \ours{} and \species{Ardea}", r"$O(n^{2})$ – in LaTeX by \ours and Ardea"),
        (r"The \mkbibemph{Ardea} of the \enquote{east \textit{weir}}", "The Ardea of the “east weir”"),
        (r"\textcolor{red}{Silt} \foreignlanguage{german}{Schlick}\noopsort{a} \mkbibparens{2}", "Silt Schlick (2)"),
        (r"5\,\textmu m \textpm{} 2\textdegree C \ensuremath{\alpha}\ldots", "5 µm ± 2°C α…"),
        (r"\href{http://a.org/b_c}{Code}", "Code (http://a.org/b_c)"),
        (r"\ss" + "{" * 2000, "ß"),
        (r"60~90% of R&D, #1 costs $5 \url{http://a.org/~b%20c}", "60~90% of R&D, #1 costs $5 http://a.org/~b%20c"),
        (r"US$5 for the caf\'{e} and 20\% more than US$9", "US$5 for the café and 20% more than US$9"),
        (
            r"5$ at the caf\'e or 9$, and $2 \times 3$5 \(\frac{a}{b}\)",
            r"5$ at the café or 9$, and $2 \times 3$5 \(\frac{a}{b}\)",
        ),
        ("D.~E. {Knuth}: 60~90% ``a''---b", "D. E. Knuth: 60~90% “a”—b"),
        (r"{\textbraceleft}a\_b{\textbackslash}{\textasciitilde} -{}- \$", r"{a_b\~ -- $"),
    ],
    ids=lambda text: text[:20],
)
def test_tex(written, read):
    assert from_tex(written) == read


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from([*"\\{}$'~ -a1(", r"\c", r"\href", r"\enquote", r"\i", r"\frac"])).map("".join))
def test_broken_tex_keeps_the_words_around_it(text):
    assert from_tex(f"one {text} two").startswith("one ")
