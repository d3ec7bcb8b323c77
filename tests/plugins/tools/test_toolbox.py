"""The tools calculator, datetime, json_query, diff, todo and ask_user."""

import math
import random
import subprocess
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest
from mcp_clients import over_stdio
from puppet import call, events_of, turn


def refusal(tenon, name, value, status=2):
    return tenon.tool(name, value, status=status)["error"]


class TestCalculator:
    @pytest.mark.parametrize(
        ("expression", "value"),
        [
            ("0.1 + 0.2", "0.3"),
            ("2^200", str(2**200)),
            ("9007199254740993 * 3", "27021597764222979"),
            ("-2^2", "-4"),
            ("2^3^2", "512"),
            ("2**-3", "0.125"),
            ("1/3*3", "1"),
            ("-7 % 3 + -7 // 2", "-2"),
            ("25!", str(math.factorial(25))),
            ("1_000 × 1.5e3 ÷ 0x10 − .5", "93749.5"),
            ("sqrt(0.0144) + cbrt(-27) + 8^(2/3)", "1.12"),
            ("round(2.675, 2) + round(-0.5) + round(1250, -2)", "1301.68"),
            ("MAX(1, 2, 3) + mean(1, 2) + gcd(12, 18) + comb(5, 2)", "20.5"),
            ("powmod(2, 10^30, 1000) + log2(1024) + 010", "396"),
            ("(-1)^(10^50 + 1) + 0^0", "0"),
        ],
    )
    def test_exact_results(self, tenon, expression, value):
        assert tenon.tool("calculator", {"expression": expression}) == {"value": value, "exact": True}

    @pytest.mark.parametrize(
        ("expression", "value"),
        [
            ("sqrt(2)", "1.41421356237309504880168872421"),
            ("sqrt(2)^2", "2"),
            ("floor(sqrt(3)^2)", "3"),
            ("sin(pi)", "0"),
            ("cos(radians(60))", "0.5"),
            ("log(1000, 10)", "3"),
            ("exp(1e-200) - 1", "1e-200"),
            ("sin(10^100)", "-0.372376123661276688262086695553"),
            ("(1 + 1e-9)^(10^9)", "2.71828182709990432237664402386"),
        ],
    )
    def test_each_digit_of_a_rounded_result_is_right(self, tenon, expression, value):
        assert tenon.tool("calculator", {"expression": expression}) == {"value": value, "exact": False}

    def test_endless_decimals_come_with_their_fraction(self, tenon):
        assert tenon.json("calc", "2/3", "--digits", 5) == {"value": "0.66667", "exact": False, "fraction": "2/3"}

    def test_a_leading_minus_is_no_flag_unless_a_letter_follows(self, tenon):
        for expression, value in {"-2 + 3": "1", "-.5*2": "-1", "-(1+2)": "-3", "- 4": "-4"}.items():
            assert tenon.json("calc", expression, "--digits", 5)["value"] == value
        assert "put -- before it" in tenon.error("calc", "-pi", status=2)["hint"]
        assert tenon.run("sh", "-c", "tenon calc '6 * 7'").out == "42\n"

    @pytest.mark.parametrize(
        ("expression", "cause"),
        [
            ("1/0", "division by zero"),
            ("5 % (2 - 2)", "division by zero"),
            ("0^-1", "division by zero"),
            ("1/sin(pi)", "division by zero"),
            ("9^9^9", "digits"),
            ("9^9^9^9", "digits"),
            ("0.1^(10^20)", "digits"),
            ("1e999999999999", "digits"),
            ("1000000!", "digits"),
            ("exp(10^30)", "digits"),
            ("sqrt(-1)", "not real"),
            ("ln(0)", "not defined"),
            ("asin(2)", "not defined"),
            ("1,000 + 1", "without commas"),
            ("2 3", "expected an operator"),
            ("(1 + 2", "expected ')'"),
            ("sqr(4)", "'sqrt'"),
            ("(" * 5000 + "1", "nested"),
            ("-" * 5000 + "1", "nested"),
            ("+".join(["7^99999"] * 500), "digits in all"),
        ],
    )
    def test_what_has_no_value_is_a_validation_error(self, tenon, expression, cause):
        error = refusal(tenon, "calculator", {"expression": expression})
        assert error["code"] == "validation"
        assert cause in error["message"] + error["hint"]

    def test_random_expressions_agree_with_pythons_fractions(self, tenon):
        dice = random.Random(8)

        def make(depth):
            if depth == 0:
                text = f"{dice.randint(1, 999)}.{dice.randint(0, 99)}"
                return text, f"Fraction('{text}')"
            (a, x), (b, y), sign = make(depth - 1), make(dice.randrange(depth)), dice.choice("+-*/%")
            shape = dice.choice(["{} {} {}", "({} {} {})", "-{} {} {}"])
            return shape.format(a, sign, b), shape.format(x, sign, y)

        for _ in range(40):
            ours, theirs = make(4)
            right = eval(theirs)
            found = tenon.tool("calculator", {"expression": f"({ours}) * {right.denominator}"})
            assert Fraction(found["value"]) == right.numerator, ours


class TestDatetime:
    BERLIN = "Europe/Berlin"

    def test_now_is_in_the_local_zone(self, tenon):
        before = int(datetime.now(UTC).timestamp())
        now = tenon.json("datetime", env={"TZ": "Asia/Kolkata"})
        assert before <= now["unix"] <= datetime.now(UTC).timestamp()
        assert now["time"].endswith("+05:30")

    @pytest.mark.parametrize(
        ("time", "add", "result"),
        [
            ("2026-03-28T12:00", "1 day", "2026-03-29T12:00:00+02:00"),
            ("2026-03-28T12:00", "24h", "2026-03-29T13:00:00+02:00"),
            ("2024-01-31", "P1M", "2024-02-29T00:00:00+01:00"),
            ("2024-02-29", "1 year", "2025-02-28T00:00:00+01:00"),
            ("2026-01-01 00:00:00.25", "-P1DT1.5H", "2025-12-30T22:30:00.25+01:00"),
            ("2026-01-01", "2 weeks, -90 minutes", "2026-01-14T22:30:00+01:00"),
            ("2026-10-25T02:30+01:00", "PT10M", "2026-10-25T02:40:00+01:00"),
            ("@0", "0s", "1970-01-01T01:00:00+01:00"),
            ("2100-07-01T00:00Z", "0s", "2100-07-01T02:00:00+02:00"),
        ],
    )
    def test_days_follow_the_wall_clock_and_hours_are_exact(self, tenon, time, add, result):
        found = tenon.tool("datetime", {"time": time, "zone": self.BERLIN, "add": add})
        assert (found["time"], found.get("note")) == (result, None)

    @pytest.mark.parametrize(
        ("time", "result", "note"),
        [("2026-03-29T02:30", "03:30:00+02:00", "skip"), ("2026-10-25T02:30", "02:30:00+02:00", "offset +01:00")],
    )
    def test_a_skipped_or_repeated_hour_is_pointed_out(self, tenon, time, result, note):
        found = tenon.tool("datetime", {"time": time, "zone": self.BERLIN})
        assert found["time"].endswith(result)
        assert note in found["note"]

    def test_conversions_agree_with_python_and_a_difference_leads_back(self, tenon):
        dice = random.Random(8)
        for _ in range(25):
            zone = dice.choice(["America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Apia"])
            start, end = (datetime(1990, 1, 1, tzinfo=UTC) + timedelta(minutes=dice.randrange(3 * 10**7)) for _ in "ab")
            asked = {"time": start.isoformat(), "zone": zone.lower()}
            found = tenon.tool("datetime", {**asked, "until": end.isoformat()})
            assert found["time"] == start.astimezone(ZoneInfo(zone)).isoformat()
            assert found["difference"]["seconds"] == (end - start).total_seconds()
            added = tenon.tool("datetime", {**asked, "add": found["difference"]["span"], "toZone": "UTC"})
            assert added["time"] == end.isoformat()

    @pytest.mark.parametrize(
        ("value", "says"),
        [
            ({"time": "2025-02-29"}, "no time that exists"),
            ({"time": "01/02/2025"}, "2030-01-31"),
            ({"time": "1700000000000"}, "milliseconds"),
            ({"zone": "Berlin"}, "Europe/Berlin"),
            ({"zone": "../../../etc/passwd"}, "no time zone"),
            ({"zone": "+25"}, "no time zone"),
            ({"add": "1.5 days"}, "no span"),
            ({"add": "5"}, "no span"),
            ({"add": "99999 years"}, "9999"),
            ({"add": "9999999999999 s"}, "span"),
        ],
    )
    def test_bad_input(self, tenon, value, says):
        error = refusal(tenon, "datetime", value)
        assert says in error["message"] + error["hint"]


class TestJsonQuery:
    def query(self, tenon, query, value=None, **options):
        return tenon.tool("json_query", {"json": value, "query": query}, **options)

    def test_it_is_jq(self, tenon):
        people = [{"name": "Zoë", "age": 3}, {"name": "Al", "age": 40}]
        assert self.query(tenon, ".[] | .name", people) == {"results": ["Zoë", "Al"]}
        query = 'def twice: . * 2; reduce (.[] | select(.name | test("^z"; "i"))) as $p (1; . + ($p.age | twice))'
        assert self.query(tenon, query, people) == {"results": [7]}
        assert self.query(tenon, "length", "[1]\0") == {"results": [4]}
        assert self.query(tenon, "empty, (0 | todate)") == {"results": ["1970-01-01T00:00:00Z"]}
        assert tenon.run("json", "query", "-r", ".a[]", stdin='{"a": ["x", 1]}').out == "x\n1\n"

    @pytest.mark.parametrize(
        ("words", "given", "printed"),
        [
            ([".a"], '{"a": 1}\n{"a": 2}\n', "1\n2\n"),
            (["-c", "[.]"], '1 "x"{}', '[1]\n["x"]\n[{}]\n'),
            (["-s", "add"], "1 2 3", "6\n"),
            (["-n", "[inputs] | length"], "1 2 3", "3\n"),
            ([". + input"], "1 2 3 4", "3\n7\n"),
            (["., halt"], "1 2", "1\n"),
            (["."], "", ""),
        ],
    )
    def test_stdin_has_any_number_of_values(self, tenon, words, given, printed):
        assert tenon.run("json", "query", *words, stdin=given).out == printed

    def test_a_broken_value_is_named_by_its_line(self, tenon):
        assert "line 2" in tenon.error("json", "query", ".", stdin="1\n{]", status=2)["message"]

    def test_it_sees_no_environment_and_no_file(self, tenon):
        assert self.query(tenon, "env, $ENV, [inputs]", env={"SECRET": "s"}) == {"results": [{}, {}, []]}
        tenon.write("secret.json", '"hunter2"')
        tenon.write("secret.jq", 'def s: "hunter2";')
        where = f'{{search: "{tenon.root}"}}'
        for query in (f'import "secret" as $s {where}; $s', f'include "secret" {where}; s'):
            error = self.query(tenon, query, status=2)["error"]
            assert "no file" in error["hint"]
            assert "hunter2" not in error["message"]

    @pytest.mark.parametrize(
        ("query", "says"),
        [
            (".[", "syntax error"),
            ("1 | .a", "Cannot index"),
            ('"stop" | halt_error', "stop"),
            ('"x" | until(false; . + .)', "memory"),
            ('"x" * 9000000 | (., .)', "16 MiB"),
        ],
    )
    def test_a_query_that_fails_or_runs_away_is_named(self, tenon, query, says):
        assert says in self.query(tenon, query, status=2)["error"]["message"]


class TestDiff:
    def test_its_diff_of_two_files_applies(self, tenon):
        old, new = tenon.write("old.txt", "a\nb\nc"), tenon.write("new.txt", "a\nB\nc\nd\n")
        found = tenon.tool("diff", {"oldPath": "old.txt", "newPath": "new.txt"})
        assert (found["equal"], found["added"], found["removed"]) == (False, 3, 2)
        subprocess.run(["patch", "-s", old], input=found["diff"].encode(), check=True)
        assert old.read_text() == new.read_text()
        assert tenon.run("diff", "old.txt", "new.txt").out == "They are equal.\n"

    def test_texts_binaries_and_the_path_rules(self, tenon):
        assert tenon.tool("diff", {"old": "a\n", "new": "b\n"})["diff"] == "--- old\n+++ new\n@@ -1 +1 @@\n-a\n+b\n"
        tenon.write("blob", b"\0\1")
        assert "Binary" in tenon.tool("diff", {"old": "", "newPath": "blob"})["diff"]
        tenon.settings({"workspace": {"hidden": ["blob"]}})
        assert "hidden" in refusal(tenon, "diff", {"old": "", "newPath": "blob"}, 1)["message"]
        assert "one of new" in refusal(tenon, "diff", {"old": ""})["message"]


class TestTodo:
    def test_a_list_stays_with_its_run_across_a_resume_even_a_read_only_one(self, tenon, model):
        items = [{"text": "Read", "status": "completed"}, {"text": "Tell", "status": "pending"}]
        model.plays(call("todo", items=items), call("todo"), "Done.")
        run = model.run("--read-only", "--max-steps", 1, status=1)[-1]["runId"]
        tenon.run("history", "resume", run, "--max-steps", 9)
        assert "Tell" in model.prompts[-1].last[0]
        assert tenon.run("todo", "show", run).out == "[x] Read\n[ ] Tell\n"
        model.plays(call("todo"), "Done.").run()
        assert "Tell" not in model.prompts[-1].last[0]

    def test_outside_a_run_the_project_has_one(self, tenon):
        tenon.tool("todo", {"items": [{"text": "a"}]})
        assert "100 items" in refusal(tenon, "todo", {"items": [{"text": "b"}] * 101})["message"]
        assert tenon.tool("todo") == {"items": [{"text": "a", "status": "pending"}]}


class TestAskUser:
    QUESTION = call("ask_user", question="Which one?", options=["red", "blue"])

    def test_with_nobody_there_the_run_waits_even_under_yes(self, tenon, model):
        model.plays(turn(call("act", name="once"), self.QUESTION), "Done.")
        said = tenon.run("--yes", *model.words(), status=1).err
        (waiting,) = tenon.json("approval", "list")
        assert f"approval answer {waiting['id']}" in said
        assert "2. blue" in tenon.run("approval", "list").out
        assert tenon.run("approval", "answer", waiting["id"], "2").out == "Done.\n"
        assert '"answer":"blue"' in model.prompts[-1].last[-1]
        assert model.noted() == ["once"]

    def test_an_answer_approves_no_call(self, tenon, model):
        waiting = model.plays(call("act_carefully")).run(status=1)[-1]["approvalId"]
        assert "no question" in tenon.run("approval", "answer", waiting, "yes", status=2).err

    def test_a_rejected_question_goes_back_to_the_model(self, tenon, model):
        waiting = model.plays(self.QUESTION, "Done.").run(status=1)[-1]["approvalId"]
        ended = events_of(tenon.run("--json", "approval", "reject", waiting, "--reason", "you choose"))[-1]
        assert ended["status"] == "completed"
        assert "you choose" in model.prompts[-1].last[0]

    def test_an_answer_that_is_given_at_a_terminal_is_not_asked_for_again(self, model, terminal):
        waiting = model.plays(self.QUESTION, "Done.").run(status=1)[-1]
        assert waiting["approvalKind"] == "question"
        terminal("approval", "answer", waiting["approvalId"], "1").expect("Done.")
        assert '"answer":"red"' in model.prompts[-1].last[0]

    def test_at_a_terminal(self, model, terminal):
        session = terminal(*model.plays(self.QUESTION, "Done.").words())
        session.expect("2. blue")
        session.expect("Your answer")
        session.type("green\n")
        session.expect("Done.")
        assert '"answer":"green"' in model.prompts[-1].last[0]

    @pytest.mark.parametrize(
        ("given", "result"),
        [
            ({"action": "accept", "content": {"answer": "red"}}, {"answered": True, "answer": "red"}),
            ({"action": "decline"}, {"answered": False}),
        ],
    )
    def test_over_mcp(self, tenon, given, result):
        with over_stdio(tenon, answers={"elicitation/create": given}) as client:
            assert client.call("ask_user", question="Which?")["structuredContent"] == result

    def test_outside_a_run_nobody_means_an_error(self, tenon):
        assert refusal(tenon, "ask_user", {"question": "Which?"}, 1)["code"] == "unavailable"
