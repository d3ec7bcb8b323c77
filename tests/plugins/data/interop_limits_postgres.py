"""The limits that only PostgreSQL has."""

import pytest
from clerk import BEGIN, Clerk, sql, tried
from limits import capped, trips  # noqa: F401


@pytest.fixture
def clerk(tenon, postgres):
    tenon.use_postgres(postgres)
    return Clerk(tenon).install()


@trips("Parameters of a statement, on PostgreSQL")
def test_many_parameters_are_refused(clerk, limit):
    limit.holds(lambda count: clerk.does(tried(sql((f"SELECT ${count}", *["a"] * count))))[0])


@trips("A confined module's statement, on PostgreSQL")
def test_a_long_statement_of_a_confined_module_is_refused(clerk, limit):
    clerk.confine()
    limit.holds(lambda size: clerk.does(tried(sql("SELECT '".ljust(size - 1, "x") + "'")))[0], 1 << 20)


@trips("Connections of a process to PostgreSQL")
def test_one_transaction_too_many_is_refused(tenon, clerk, limit):
    tenon.settings({"database": {"busySeconds": 0.5}})
    opening = [
        [{**BEGIN, "as": f"t{n}"}, tried(sql("SELECT 1", transaction=f"t{n}"))] for n in range(limit.value * 3 // 4 + 1)
    ]
    *held, refused = clerk.does(*(step for steps in opening for step in steps))[1::2]
    assert all(it[0]["rows"] == [[1]] for it in held)
    assert f"`{refused['error']['code']}`" in limit.beyond and "database.poolSize" in refused["error"]["hint"]
