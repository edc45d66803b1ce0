import math
import multiprocessing
import pickle
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import shufflestats as ss
from tests.helpers import Z, words

PASSES = ss.simulate("pile(3, deal=random)", 8, deck=12, rng=1)


def save(path, decks):
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, decks + 1, "%d", ",")


def test_each_pass_is_a_recorded_one_picked_afresh():
    twice = Counter(tuple(first[second]) for first in PASSES for second in PASSES)
    seen = Counter(map(tuple, ss.simulate(ss.Replay(PASSES) * 2, 6400, deck=12, rng=1)))
    assert seen.keys() == twice.keys()
    assert all(abs(seen[one] - 100 * twice[one]) < Z * (100 * twice[one]) ** 0.5 for one in twice)


def test_it_declares_no_chances_and_no_entropy():
    replay = ss.Replay(PASSES)
    assert (replay.log_prob(PASSES), replay.law(12), replay.permutation(12)) == (None,) * 3
    assert (replay * 2).entropy_bound(12) == math.inf


@pytest.mark.slow
@pytest.mark.parametrize("cards", [6, 52])
def test_a_replay_of_a_fair_shuffler_is_never_shown_to_be_unfair_for_the_whole_deck(cards):
    replay = ss.Replay(ss.simulate("fisher_yates", 100, deck=cards, rng=1))
    found = ss.distance(replay, deck=cards, rng=1)
    assert (found.lower, found.upper) == (0, 1)
    assert "a replay cannot tell how far the whole deck" in words(found)
    assert "A replay of 100 passes is judged by games" in words(found)
    mixed = ss.mixing(replay, 2, deck=cards, trials=2000, rng=1)
    assert mixed.table["lower"].max() == 0
    assert "classic mark" not in mixed.answer()
    assert ss.compare([replay], 500, deck=cards, rng=1).table["distance"].item() == 0


@pytest.mark.slow
def test_other_processes_replay_without_the_file(tmp_path):
    save(tmp_path / "a.csv", PASSES)
    routine = ss.Replay(tmp_path / "a.csv") * 2 >> ss.Replay(PASSES[1:])
    (tmp_path / "a.csv").unlink()
    options = {"deck": 12, "analyzers": "rising", "rng": 1}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there = ss.analyze(routine, 500, executor=pool, **options)
    assert there.to_dict() == ss.analyze(routine, 500, **options).to_dict()


@pytest.mark.slow
def test_replaying_100_riffles_gives_the_riffles_number_for_magic():
    def enough(routine):
        return ss.mixing(routine, game="magic", rng=1).enough()

    found = [enough(ss.Replay(ss.simulate("riffle", 100, deck=60, rng=run))) for run in range(10)]
    assert enough("riffle") == 9
    assert sum(one in (8, 9, 10) for one in found) >= 9, found


@pytest.mark.parametrize(
    "name", ["a.csv", "2027-01-05.csv", "my passes.txt", "runs/Zoë", "a, b (1).csv", "Bob's.csv"]
)
def test_the_text_of_a_file_parses_back(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / name, PASSES)
    routine = ss.Replay(name) * 2 >> ss.Cut()
    assert ss.parse(str(routine)) == routine == pickle.loads(pickle.dumps(routine))
    assert ('"' in str(routine)) == bool(set(name) & set(",'"))
    assert (ss.Replay(name).passes == PASSES).all()


def test_passes_in_memory_parse_back_and_differ_from_others():
    replay = ss.Replay(PASSES)
    assert ss.parse(str(replay)) == replay != ss.Replay(PASSES[1:])
    with pytest.raises(ss.ShuffleStatsError, match="memory of another run"):
        ss.parse('replay("8 passes #00000000")')


@pytest.mark.slow
def test_the_notation_reads_a_file_when_nothing_else_is_loaded(tmp_path):
    save(tmp_path / "a.csv", PASSES)
    code = f"import shufflestats as ss; print(ss.parse(r'replay({tmp_path}/a.csv)').passes.shape)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "(8, 12)\n"


def test_a_chain_is_read_as_its_links_and_never_as_separate_passes(tmp_path):
    passes = ss.simulate("shelf", 20, rng=1)
    decks = [np.arange(52)]
    for one in passes:
        decks.append(decks[-1][one])
    save(tmp_path / "a.csv", np.array(decks[1:]))
    assert (ss.parse(f"replay({tmp_path}/a.csv, chained=true)").passes == passes[1:]).all()
    with pytest.raises(ss.ShuffleStatsError, match="chained=true"):
        ss.Replay(tmp_path / "a.csv")
    with pytest.raises(ss.ShuffleStatsError, match="Give --chained"):
        ss.fit(tmp_path / "a.csv")


@pytest.mark.parametrize("order", ["new", "sorted"])
def test_playing_cards_are_read_from_the_order_that_shows_in_them(order):
    passes = ss.simulate("pile(8, deal=random)", 20, rng=1)
    assert (ss.Replay(ss.DeckSpec.parse(order).names[passes]).passes == passes).all()


@pytest.mark.slow
def test_a_plans_file_is_relative_to_the_plan_and_is_stored_as_typed(tmp_path):
    save(tmp_path / "data" / "a.csv", PASSES)
    (tmp_path / "plan.toml").write_text(
        'seed = 1\ndeck = 12\ntrials = 300\nroutines = ["replay(data/a.csv)*2"]\n'
        '[[fit]]\nfile = "data/a.csv"\n'
    )
    ss.write_report(tmp_path / "plan.toml", tmp_path / "out")
    stored = (tmp_path / "out" / "results.json").read_text()
    assert "as replay(data/a.csv)." in stored
    assert str(tmp_path) not in stored
    (tmp_path / "data" / "a.csv").unlink()
    ss.write_report(tmp_path / "out", tmp_path / "again")


def test_a_checkpoint_notices_that_the_file_has_changed(tmp_path):
    options = {"deck": 12, "analyzers": "rising", "checkpoint": tmp_path / "run", "rng": 1}
    save(tmp_path / "a.csv", PASSES)
    ss.analyze(ss.Replay(tmp_path / "a.csv"), 50, **options)
    save(tmp_path / "a.csv", PASSES[1:])
    with pytest.raises(ss.ShuffleStatsError, match="replayed passes"):
        ss.analyze(ss.Replay(tmp_path / "a.csv"), 50, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ss.simulate(ss.Replay(PASSES)), "recorded on 12 cards, so it cannot shuffle 52"),
        (lambda: ss.parse("replay(nowhere.csv)"), "cannot read 'nowhere.csv'"),
        (lambda: ss.parse("replay"), "needs a value for records"),
        (lambda: ss.parse("replay(3)"), "no source of decks"),
        (lambda: ss.Replay(""), "needs records"),
        (lambda: ss.Replay([["AS", "KH"], ["2C", "3D"]]), "replay needs riffle strings, or whole"),
        (lambda: ss.Replay(PASSES, chained="no"), "true or false"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ss.ShuffleStatsError, match=message):
        call()
