from pathlib import Path

import pytest

from wayhold.service.settings import Settings, SettingsError

EXTERNAL = {
    "WAYHOLD_DATABASE_URL": "postgresql://wayhold:secret@db.example/trips",
    "TEMPORAL_ADDRESS": "temporal.example:7233",
}


def test_with_nothing_set_the_stack_is_local():
    settings = Settings.from_env({})
    assert not settings.external
    assert (settings.task_queue, settings.max_rounds, settings.sweep_seconds) == ("wayhold", 50, 10)


def test_an_empty_variable_counts_as_unset():
    assert Settings.from_env(dict.fromkeys(Settings().to_env(), "")) == Settings.from_env({})


def test_both_addresses_make_the_servers_external_and_the_password_is_never_shown():
    settings = Settings.from_env(EXTERNAL)
    assert settings.external
    assert "secret" not in repr(settings)


def test_a_home_is_made_absolute_so_that_the_worker_finds_the_same_one():
    assert Settings.from_env({"WAYHOLD_HOME": "stack"}).home == Path.cwd() / "stack"
    assert Settings.from_env({"WAYHOLD_HOME": "~/stack"}).home == Path.home().resolve() / "stack"


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"TEMPORAL_ADDRESS": ""}, "WAYHOLD_DATABASE_URL is set but TEMPORAL_ADDRESS is not"),
        ({"WAYHOLD_DATABASE_URL": ""}, "TEMPORAL_ADDRESS is set but WAYHOLD_DATABASE_URL is not"),
        ({"WAYHOLD_DATABASE_URL": "mysql://u:secret@h/d"}, "must look like postgresql://"),
        ({"TEMPORAL_ADDRESS": "temporal.example"}, "must look like HOST:PORT"),
        ({"TEMPORAL_ADDRESS": "http://temporal.example:7233"}, "must look like HOST:PORT"),
        ({"TEMPORAL_ADDRESS": "temporal.example:99999"}, "must look like HOST:PORT"),
        ({"WAYHOLD_MAX_ROUNDS": "2.5"}, "WAYHOLD_MAX_ROUNDS must be a whole number, not '2.5'"),
        ({"WAYHOLD_MAX_ROUNDS": "0"}, "WAYHOLD_MAX_ROUNDS must be from 1 to 1000"),
        ({"WAYHOLD_SWEEP_SECONDS": "10s"}, "WAYHOLD_SWEEP_SECONDS must be a number"),
        ({"WAYHOLD_SWEEP_SECONDS": "nan"}, "WAYHOLD_SWEEP_SECONDS must be from 1 to 86400"),
        ({"WAYHOLD_TASK_QUEUE": "a\nb"}, "WAYHOLD_TASK_QUEUE must be 1 to 200 printable"),
        ({"WAYHOLD_HOME": __file__}, "WAYHOLD_HOME must name a folder"),
    ],
)
def test_a_bad_value_is_refused_by_name(variables, message):
    with pytest.raises(SettingsError, match=message) as refusal:
        Settings.from_env(EXTERNAL | variables)
    assert "secret" not in str(refusal.value)
