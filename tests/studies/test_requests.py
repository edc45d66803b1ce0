"""A study takes the same arguments as a function, as a command and in a plan."""

import inspect
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import shufflestats as ss
from shufflestats.cli.main import main
from shufflestats.report.plan import checked_plan
from shufflestats.report.plan_jobs import COMPARISON, STUDIES

PLANNED = {"compare": COMPARISON, **STUDIES}
# A plan has one seed, and the caller says where it runs.
OF_THE_RUN = {"rng", "workers", "executor"}
# What only a command has: where its output goes, and the code that it loads.
OF_COMMANDS = {"as_json", "explain", "plot", "report", "load", "group", "groups", "without"}
LANDS = "land:8,spell:12"


@pytest.mark.parametrize("name", ["compare", "distance", "mixing", "advise", "fit"])
def test_function_command_and_plan_have_the_same_options(name):
    _, *parameters = inspect.signature(getattr(ss, name)).parameters
    flags = {one.name for one in main.commands[name].params if one.param_type_name == "option"}
    assert flags - OF_COMMANDS == set(parameters)
    study = PLANNED[name]
    assert set(study.keys) - {study.subject, "groups", "without"} == set(parameters) - OF_THE_RUN


@pytest.mark.usefixtures("rough_upper_bounds")
@pytest.mark.parametrize(
    ("name", "subject", "options"),
    [
        ("compare", "riffle*7", {"threshold": 0.3, "trials": 50}),
        ("compare", "mash", {"game": "any", "deck": LANDS, "start": "woven", "trials": 50}),
        ("distance", "riffle*7", {"threshold": 0.3}),
        ("distance", "mash", {"deck": LANDS, "analyzer": ["draws", "clump"], "precision": 0.3}),
        ("mixing", "riffle", {"threshold": 0.05, "steps": 2, "trials": 50, "method": "simulate"}),
        ("mixing", "mash", {"deck": LANDS, "analyzer": ["draws", "clump"], "trials": 50}),
        ("advise", "any", {"deck": LANDS, "seconds": 2, "within": 0.3, "trials": 300}),
    ],
)
def test_and_they_give_the_same_result(name, subject, options):
    expected = getattr(ss, name)(subject, **options, rng=1).to_dict()

    command = [name, subject, "--seed", "1", "--json"]
    for key, value in options.items():
        command += [f"--{key}={one}" for one in (value if isinstance(value, list) else [value])]
    assert json.loads(CliRunner().invoke(main, command).stdout) == expected

    table = {PLANNED[name].subject: subject, **options}
    plan = {"seed": 1, **(table if name == "compare" else {name: table})}
    (job,) = checked_plan(plan, "plan", Path(), 1).jobs
    assert job().to_dict() == expected


def test_a_plans_threshold_holds_for_every_table_that_has_none():
    plan = {"threshold": 0.3, "trials": 50, "routines": "riffle*7", "analyzers": []}
    plan["distance"] = [{"routines": "riffle*7"}, {"routines": "riffle*7", "threshold": 0.4}]
    plan["mixing"] = {"routines": "riffle", "steps": 1}
    results = [job().to_dict() for job in checked_plan(plan, "plan", Path(), 1).jobs]
    assert [one["threshold"] for one in results] == [0.3, 0.3, 0.4, 0.3]
    assert [one["verdict"] for one in results[1:3]] == ["not enough", "enough"]
    assert results[3]["enough"] == 8


def test_a_curve_of_readings_gets_twice_the_plans_trials():
    more = [{}, {"analyzer": "rising"}, {"game": "any"}, {"analyzer": "rising", "trials": 30}]
    tables = [{"routines": "riffle", "steps": 1, **one} for one in more]
    jobs = checked_plan({"trials": 50, "deck": 9, "mixing": tables}, "plan", Path(), 1).jobs
    assert [job().trials for job in jobs] == [50, 100, 100, 30]
