"""`wayhold up`, `down`, `status`, `migrate` and `worker`."""

from argparse import Namespace

from wayhold import service
from wayhold.interfaces.cli.output import Exit, notice, print_json, print_lines
from wayhold.service import Settings, Wayhold
from wayhold.service.stack.local import LocalStack
from wayhold.service.suppliers import check_suppliers


async def up(args: Namespace) -> Exit:
    settings = Settings.from_env()
    await check_suppliers(settings)
    await LocalStack(settings, notice).up()
    return await status(args)


async def down(args: Namespace) -> Exit:
    stopped = await LocalStack(Settings.from_env()).down()
    notice(f"Stopped {', '.join(stopped)}. Trips are kept." if stopped else "Nothing was running.")
    return Exit.DONE


async def status(args: Namespace) -> Exit:
    settings = Settings.from_env()
    if settings.external:
        return await _external_status(settings, args)
    found = await LocalStack(settings).status()
    if args.format == "json":
        print_json(found, indent=2)
        return Exit.DONE
    for each in found.services:
        state = f"running  pid {each.pid}  {each.address}" if each.running else "stopped"
        print_lines([f"{each.name:<10}{state}"])
    print_lines([f"Data is in {found.home}, and logs are in {found.worker.log.parent}."])
    return Exit.DONE


async def _external_status(settings: Settings, args: Namespace) -> Exit:
    async with Wayhold.connect(settings) as client:
        workers = await client.workers()
    if args.format == "json":
        print_json({"external": True, "task_queue": settings.task_queue, "workers": workers}, 2)
    else:
        seen = ", ".join(workers) or "none. Run `wayhold worker`"
        print_lines(
            [
                "The external Postgres and Temporal both answer, so nothing is started here.",
                f"Workers seen lately on task queue {settings.task_queue}: {seen}.",
            ]
        )
    return Exit.DONE


async def migrate(args: Namespace) -> Exit:
    applied = await service.migrate(Settings.from_env(), notice)
    notice(f"Applied {', '.join(applied)}." if applied else "The database is up to date.")
    return Exit.DONE


async def worker(args: Namespace) -> Exit:
    from wayhold.service.worker import serve

    await serve(Settings.from_env())
    return Exit.DONE
