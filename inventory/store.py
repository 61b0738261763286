"""Writes stock to the catalogue, all or nothing."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Sequence
from contextlib import aclosing, asynccontextmanager

import asyncpg

from wayhold.inventory.recognition import overbooked, recognise
from wayhold.inventory.report import Counts, ImportReport, OnProgress, Progress
from wayhold.inventory.rows import COLUMNS, TERMS, Connection, Pool
from wayhold.inventory.stock import OPERATOR, SAMPLE, TRAVELPLANNER, Stock, Stream
from wayhold.trips.offers import Kind
from wayhold.trips.places import City, fold
from wayhold.trips.reading import Vocabulary

LINES_TO_A_CHUNK = 5_000


def _of(table: str, columns: Sequence[str]) -> str:
    return ", ".join(f"{table}.{column}" for column in columns)


def _differ(columns: Sequence[str]) -> str:
    return f"({_of('o', columns)}) IS DISTINCT FROM ({_of('s', columns)})"


_REVISED = _differ((*TERMS, "withdrawn"))

_STAGE = """CREATE TEMPORARY TABLE staged (LIKE wayhold.offers INCLUDING DEFAULTS) ON COMMIT DROP;
    SET LOCAL work_mem = '64MB'; SET LOCAL jit = off"""

# A table that is only appended to keeps its rows in the order in which they came.
_DROP_REPEATS = """DELETE FROM pg_temp.staged WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM (
        SELECT ctid, row_number() OVER (PARTITION BY id ORDER BY ctid) FROM pg_temp.staged
    ) numbered WHERE row_number > 1))"""

_COMPARE = f"""
    SELECT s.kind, CASE
        WHEN o.id IS NULL THEN CASE WHEN s.withdrawn THEN 'unknown' ELSE 'added' END
        WHEN s.withdrawn AND NOT o.withdrawn THEN 'withdrawn'
        WHEN {_REVISED} THEN 'updated'
        ELSE 'unchanged' END,
        count(*), bool_or(o.id IS NOT NULL AND {_differ(COLUMNS[1:])})
    FROM pg_temp.staged s LEFT JOIN wayhold.offers o USING (id) GROUP BY 1, 2"""

_UPDATE = f"""
    UPDATE wayhold.offers o
    SET ({", ".join(COLUMNS[1:])}) = ({_of("s", COLUMNS[1:])}),
        revision = o.revision + ({_REVISED})::integer
    FROM pg_temp.staged s WHERE s.id = o.id AND {_differ(COLUMNS[1:])}"""

_INSERT = """INSERT INTO wayhold.offers SELECT * FROM pg_temp.staged s
    WHERE NOT withdrawn AND NOT EXISTS (SELECT FROM wayhold.offers o WHERE o.id = s.id)"""

_MISSING = f"""o.source = $1 AND NOT o.withdrawn
    AND NOT EXISTS (SELECT FROM pg_temp.staged s WHERE s.id = o.id)
    AND ($1 = '{SAMPLE}' OR (coalesce(o.mode, o.kind), o.city) IN (
        SELECT DISTINCT coalesce(mode, kind), city FROM pg_temp.staged))"""
_COUNT_MISSING = f"SELECT kind, count(*) FROM wayhold.offers o WHERE {_MISSING} GROUP BY kind"
_WITHDRAW = """WITH gone AS (
        UPDATE wayhold.offers o SET withdrawn = true, revision = revision + 1
        WHERE {} RETURNING kind)
    SELECT kind, count(*) FROM gone GROUP BY kind"""
_WITHDRAW_MISSING = _WITHDRAW.format(_MISSING)
_WITHDRAW_SUPERSEDED = _WITHDRAW.format("id = ANY ($1)")

_SAVE_CITIES = """INSERT INTO wayhold.cities
    SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::boolean[])
    ON CONFLICT (name) DO UPDATE SET (region, timezone, full_days)
        = (excluded.region, excluded.timezone, excluded.full_days)"""

_IN_CITIES = "FROM wayhold.offers WHERE to_city IS NULL AND NOT withdrawn"


@asynccontextmanager
async def open_store(pool: Pool) -> AsyncIterator["Store"]:
    """One transaction, which waits for any other import and holds up no search or reservation."""
    # Read committed, so that whoever waited for the lock sees what its holder wrote.
    async with pool.acquire() as connection, connection.transaction(isolation="read_committed"):
        ((imported, sample),) = await connection.fetch(
            "SELECT imported, sample FROM wayhold.catalogue FOR UPDATE"
        )
        yield Store(connection, imported, sample)


class Store:
    def __init__(self, connection: Connection, imported: bool, sample: str | None) -> None:
        self._db, self.imported, self.sample = connection, imported, sample
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    async def known_cities(self) -> dict[str, City]:
        """Those of earlier imports, by folded name."""
        return {fold(city.name): city for city in await self._cities()} if self.imported else {}

    async def save_sample(self, stock: Stock, digest: str) -> None:
        await self._db.execute("DELETE FROM wayhold.cities")
        await self._save(stock, lambda _: None, withdraw_missing=True)
        await self._publish(sample=digest)

    async def save(
        self, stock: Stock, progress: OnProgress, *, withdraw_missing: bool
    ) -> ImportReport:
        if self.sample:
            await self._db.execute("DELETE FROM wayhold.offers; DELETE FROM wayhold.cities")
            stock.notes.append("The sample was removed.")
        await self._save(stock, progress, withdraw_missing=withdraw_missing)
        if unknown := sum(counts.pop("unknown", 0) for counts in self._counts.values()):
            stock.skipped["marked withdrawn, but no such offer is stored"] = unknown
        await self._publish(sample=None)
        return ImportReport(
            source=stock.source,
            cities=len(stock.cities),
            offers={kind: Counts(**self._counts[kind]) for kind in Kind if +self._counts[kind]},
            skipped=dict(sorted((+stock.skipped).items())),
            notes=tuple(stock.notes),
        )

    async def _save(self, stock: Stock, progress: OnProgress, *, withdraw_missing: bool) -> None:
        db, cities = self._db, stock.cities
        await db.execute(
            _SAVE_CITIES,
            [city.name for city in cities],
            [city.region for city in cities],
            [city.timezone for city in cities],
            [city.full_days for city in cities],
        )
        await db.execute(_STAGE)
        await self._copy("pg_temp.staged", COLUMNS, _chunks(stock.lines, progress))
        seen_before = await db.fetchval(
            "SELECT EXISTS (SELECT FROM wayhold.offers WHERE source = $1)", stock.source
        )
        if stock.stream and (seen_before or not await self._append(stock.stream, stock.skipped)):
            await self._copy(
                "pg_temp.staged", stock.stream.columns, stock.stream.chunks(stock.skipped)
            )
            stock.skipped["flights: repeat an earlier row"] = _rows(await db.execute(_DROP_REPEATS))

        progress(Progress(stage="updating the catalogue"))
        await db.execute(
            "ANALYZE pg_temp.staged (id, kind, mode, city, family, variant, withdrawn)"
        )
        if seen_before or stock.source == OPERATOR:
            await self._reconcile(stock, withdraw_missing=withdraw_missing)
        compared = await db.fetch(_COMPARE)
        for kind, outcome, count, _ in compared:
            self._counts[kind][outcome] += count
        if any(differs for *_, differs in compared):
            await db.execute(_UPDATE)
        if any(outcome == "added" for _, outcome, *_ in compared):
            await db.execute(_INSERT)
        # The next search must not be planned on the statistics of the old table.
        await db.execute("ANALYZE wayhold.offers")

    async def _reconcile(self, stock: Stock, *, withdraw_missing: bool) -> None:
        """Gives staged rows the ids of the offers that they describe, and finds those left out."""
        # No index serves these joins, so a loop chosen on a low estimate would be quadratic.
        await self._db.execute("SET LOCAL enable_nestloop = off")
        if stock.source == OPERATOR:
            recognised = await recognise(self._db)
            for kind, count in await self._db.fetch(_WITHDRAW_SUPERSEDED, recognised.superseded):
                self._counts[kind]["withdrawn"] += count
            stock.notes += recognised.notes + await overbooked(self._db)
        query = _WITHDRAW_MISSING if withdraw_missing else _COUNT_MISSING
        for kind, count in await self._db.fetch(query, stock.source):
            self._counts[kind]["withdrawn" if withdraw_missing else "missing"] += count
        await self._db.execute("SET LOCAL enable_nestloop TO DEFAULT")

    async def _append(self, stream: Stream, skipped: Counter[str]) -> bool:
        """A first load has nothing to compare, and skips the staging table unless ids repeat."""
        passed_over: Counter[str] = Counter()
        try:
            async with self._db.transaction():
                added = await self._copy(
                    "wayhold.offers", stream.columns, stream.chunks(passed_over)
                )
        except asyncpg.UniqueViolationError:
            return False
        self._counts[Kind.TRANSPORT]["added"] += added
        skipped.update(passed_over)
        return True

    async def _copy(self, table: str, columns: Sequence[str], chunks: Iterator[bytes]) -> int:
        schema, name = table.split(".")
        async with aclosing(_read_ahead(chunks)) as source:
            status = await self._db.copy_to_table(
                name, schema_name=schema, columns=list(columns), source=source
            )
        return _rows(status)

    async def _cities(self) -> list[City]:
        records = await self._db.fetch("SELECT * FROM wayhold.cities ORDER BY name")
        return [City(**record) for record in records]

    async def _publish(self, *, sample: str | None) -> None:
        db = self._db
        cuisines = await db.fetch(f"SELECT DISTINCT unnest(cuisines) {_IN_CITIES}")
        currencies = await db.fetch(
            f"""SELECT city, array_agg(DISTINCT currency ORDER BY currency)
            {_IN_CITIES} AND kind = $1 GROUP BY city""",
            Kind.STAY,
        )
        spellings = {fold(name): name for name in sorted((n for (n,) in cuisines), reverse=True)}
        vocabulary = Vocabulary(
            cities=tuple(await self._cities()),
            cuisines=tuple(sorted(spellings.values())),
            currencies={city: tuple(codes) for city, codes in currencies},
            historical=await db.fetchval(
                f"SELECT EXISTS (SELECT {_IN_CITIES} AND source = $1)", TRAVELPLANNER
            ),
            sample=sample is not None,
        )
        # An import that changed nothing leaves the workers' caches standing.
        changed = any(c["added"] or c["updated"] or c["withdrawn"] for c in self._counts.values())
        await db.execute(
            """UPDATE wayhold.catalogue
            SET imported = $1::text IS NULL, sample = $1, vocabulary = $2,
            edition = CASE WHEN $3 OR vocabulary <> $2 THEN gen_random_uuid() ELSE edition END""",
            sample,
            vocabulary.model_dump_json(),
            changed,
        )


async def _read_ahead(chunks: Iterator[bytes]) -> AsyncGenerator[bytes, None]:
    """A thread reads each chunk while Postgres takes in the one before."""
    loop = asyncio.get_running_loop()
    reading = loop.run_in_executor(None, next, chunks, None)
    try:
        while (chunk := await reading) is not None:
            reading = loop.run_in_executor(None, next, chunks, None)
            yield chunk
    finally:
        reading.cancel()


def _rows(status: str) -> int:
    return int(status.rpartition(" ")[2])


def _chunks(lines: Sequence[str], progress: OnProgress) -> Iterator[bytes]:
    for start in range(0, len(lines), LINES_TO_A_CHUNK):
        end = min(start + LINES_TO_A_CHUNK, len(lines))
        yield "".join(lines[start:end]).encode()
        progress(Progress(stage="loading offers", done=end, total=len(lines)))
