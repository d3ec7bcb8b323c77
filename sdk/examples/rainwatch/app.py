from dataclasses import dataclass
from typing import Annotated

from tenon import Call, Error, Field, Module, db, http
from tenon.services import jobs

module = Module()
module.migration(1, "CREATE TABLE rainwatch_cities (name TEXT PRIMARY KEY, millimetres DOUBLE PRECISION)")


@dataclass
class City:
    name: str
    millimetres: float | None
    wet: bool


@dataclass
class Refresh:
    city: str


@module.action("rainwatch add")
def add(city: Annotated[str, Field(min_length=1)], call: Call) -> str:
    """Watch a city for rain

    Args:
        city: Its name in English
    """
    # The job exists only if the row does.
    with db.transaction(call) as transaction:
        insert = "INSERT INTO rainwatch_cities (name) VALUES ($1) ON CONFLICT DO NOTHING"
        call.use(db.execute(insert, [city], transaction=transaction))
        call.use(jobs.enqueue(name="rainwatch.refresh", payload=Refresh(city), transaction=transaction))
    return f"Watching {city}."


@module.action("rainwatch list", read_only=True)
def list_cities(call: Call) -> list[City]:
    """List the watched cities, with their rain"""
    select = "SELECT name, millimetres, coalesce(millimetres >= $1, FALSE) AS wet FROM rainwatch_cities ORDER BY name"
    return call.use(db.query(select, [call.instance.setting("rainwatch.wetMillimetres")], row=City))


@module.job("rainwatch.refresh", max_attempts=5)
def refresh(payload: Refresh, transaction: int, call: Call) -> None:
    """Asks the weather service about one city"""
    url = f"{call.instance.setting('rainwatch.api')}/v1/rain"
    # The module never holds the key. Tenon puts it in on the way to the host that module.json names.
    headers = {"Authorization": f"Bearer {call.instance.secret('WEATHER_KEY')}"}
    rain = call.use(http.fetch(url, query={"city": payload.city}, headers=headers)).check().json()
    update = "UPDATE rainwatch_cities SET millimetres = $1 WHERE name = $2"
    call.use(db.execute(update, [rain["millimetres"], payload.city], transaction=transaction))


@module.route("GET /rainwatch/cities/{name}")
def show(name: str, call: Call) -> City:
    """One watched city"""
    for city in list_cities(call):
        if city.name == name:
            return city
    raise Error("not_found", f"nobody watches {name}", "Add it with `tenon rainwatch add`.")
