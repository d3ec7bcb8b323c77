"""What the compiler says about an author's common mistakes."""

import subprocess

import pytest
from conftest import SOURCE

FIELDS = 'static constexpr auto fields = tenon::fields(tenon::field("a", &Input::a));'


@pytest.mark.parametrize(
    ("member", "result", "more", "advice"),
    [
        ("int", "Plain", ", tenon::Call&", "needs `static constexpr auto fields"),
        ("int", "int", "", "takes two parameters"),
        ("Choice", "int", ", tenon::Call&", "needs `constexpr auto names_of"),
    ],
)
def test_each_gives_one_error(member, result, more, advice):
    code = f"""
        #include <tenon/tenon.hpp>
        struct Plain {{ int b; }};
        enum class Choice {{ one }};
        struct Input {{ {member} a; {FIELDS} }};
        tenon::Result<{result}> handle(const Input&{more});
        TENON_MODULE(module) {{ module.action("it", "Try", handle); }}
    """
    words = ["g++", "-std=c++20", "-fsyntax-only", "-DTENON_COMPILED_SDK", f"-I{SOURCE}/sdk/include", "-xc++", "-"]
    said = subprocess.run(words, input=code, capture_output=True, text=True).stderr
    (error,) = (it for it in said.splitlines() if "error:" in it)
    assert advice in error
