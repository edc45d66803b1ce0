import hashlib
import json
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import shufflestats as ss
from shufflestats.cli.main import main
from shufflestats.engine import checkpoint, streams
from shufflestats.engine.runner import chunk_size
from shufflestats.shuffles.base import MODELS
from shufflestats.studies.common.battery import Battery
from tests.helpers import explained, words

TRIALS = 5 * chunk_size(52) + 7
# Releases wrote these, so never regenerate them. The first is from seeds that gave other decks.
SAMPLE = Path(__file__).with_name("checkpoint-1.json")
LATE_SAMPLE = Path(__file__).with_name("checkpoint-late-0.1.0.json")


@pytest.fixture
def tallied(monkeypatch):
    """The chunks that were tallied. The run is interrupted at any number put in `stops`."""
    chunks, stops, tally = [], [], Battery.tally

    def counting(self, decks, chunk):
        if chunk.index in stops:
            raise KeyboardInterrupt
        chunks.append(chunk.index)
        return tally(self, decks, chunk)

    monkeypatch.setattr(Battery, "tally", counting)
    return chunks, stops


class Mixed(ss.Analyzer, register=False):
    name = "mixed"

    def tally(self, decks, spec):
        tops = decks[:, 0].tolist()
        root = np.sqrt(decks[:, 1], dtype=np.float64).sum()
        return {(1, "a"): (float(root), root), 2: Counter(tops), 3: pd.Series(tops).value_counts()}


@pytest.mark.parametrize("stop", [0, 3, 5])
@pytest.mark.parametrize("analyzers", [None, [Mixed()]])
def test_a_resumed_run_does_only_the_rest_and_ends_as_an_unbroken_one(
    stop, analyzers, tallied, tmp_path
):
    def run(**options):
        return ss.analyze("riffle*6", TRIALS, analyzers=analyzers, workers=1, **options)

    chunks, stops = tallied
    stops.append(stop)
    with pytest.raises(KeyboardInterrupt):
        run(checkpoint=tmp_path / "run")
    stops.clear()
    resumed = run(checkpoint=tmp_path / "run")
    assert chunks == list(range(6))
    assert resumed.to_dict() == run(rng=resumed.seed).to_dict()
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_a_finished_run_can_be_made_longer(tallied, tmp_path):
    ss.analyze("casino", TRIALS, rng=1, checkpoint=tmp_path / "run")
    longer = ss.analyze("casino", 2 * TRIALS, checkpoint=tmp_path / "run")
    assert sorted(tallied[0]) == sorted([5, *range(11)])
    assert longer.to_dict() == ss.analyze("casino", 2 * TRIALS, rng=1).to_dict()


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
@pytest.mark.slow
def test_a_command_resumes_after_it_was_stopped(how, tmp_path):
    path = tmp_path / "run.json"
    arguments = ["analyze", "riffle*7", "-a", "rising", "--workers", "1", "--json"]
    arguments += ["--checkpoint", str(path), "--trials"]

    def saved():
        return json.loads(path.read_bytes())["contents"]["trials"] if path.exists() else 0

    def heed_interrupts():  # A shell's background job ignores them, and so would its children.
        signal.signal(signal.SIGINT, signal.default_int_handler)

    endless = [sys.executable, "-m", "shufflestats", *arguments, str(10**11)]
    with subprocess.Popen(endless, stdout=subprocess.PIPE, preexec_fn=heed_interrupts) as process:
        while not saved() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(getattr(signal, how))
        assert process.communicate()[0] == b""
    assert saved() > 0
    trials = saved() + TRIALS
    result = CliRunner().invoke(main, [*arguments, str(trials)])
    assert result.exit_code == 0
    resumed = json.loads(result.stdout)
    assert (
        resumed == ss.analyze("riffle*7", trials, analyzers="rising", rng=resumed["seed"]).to_dict()
    )


RUN = {"routine": "riffle*2", "trials": 200_000, "deck": 4, "rng": 1}


@pytest.mark.parametrize(
    ("options", "spoil", "message"),
    [
        ({"routine": "riffle*3"}, str, r"another routine: 'riffle\*2', not 'riffle\*3'"),
        ({"deck": "4,3,2,1"}, str, "another deck"),
        ({"rng": 2}, str, "another seed: 1, not 2"),
        ({"analyzers": "rising"}, str, "another set of analyzers"),
        ({"trials": 9}, str, "already holds 100,000 trials"),
        ({}, lambda text: text[:-9], "damaged"),
        ({}, lambda text: "", "damaged"),
        ({}, lambda text: text.replace("100000", "150000"), "checksum"),
        ({}, lambda text: text.replace('"format": 1', '"format": 2'), "format 2"),
    ],
)
def test_another_runs_or_a_damaged_one_is_refused_and_left_untouched(
    options, spoil, message, tmp_path
):
    (path := tmp_path / "run.json").write_text(text := spoil(SAMPLE.read_text()))
    with pytest.raises(ss.ShuffleStatsError, match=f"run.json .*{message}"):
        ss.analyze(**RUN | options, checkpoint=path)
    assert path.read_text() == text


def observed_rising(analysis):
    return analysis.rising.table["observed"].to_numpy()


def test_the_released_checkpoint_keeps_its_counts_and_goes_on_with_new_decks(tmp_path, tallied):
    path = shutil.copy(SAMPLE, tmp_path)
    saved = [13_590, 64_549, 21_439, 422]  # Decks with 1 to 4 rising sequences, read off the file.
    assert (
        observed_rising(ss.analyze(**RUN | {"trials": 100_000}, checkpoint=path)).tolist() == saved
    )
    resumed = ss.analyze(**RUN, checkpoint=path)
    # The release used the streams of chunks 0 and 1.
    assert sorted(tallied[0]) == [2, 3]
    new = ss.simulate(**RUN)[100_000:]
    rising = 1 + (np.diff(np.argsort(new, axis=1), axis=1) < 0).sum(axis=1)
    assert (observed_rising(resumed) - saved).tolist() == np.bincount(rising)[1:].tolist()
    assert resumed.trials == 200_000


def test_every_later_result_of_an_earlier_releases_run_says_that_it_differs(tmp_path):
    path = shutil.copy(SAMPLE, tmp_path)
    for trials in (200_000, 300_000):
        resumed = ss.analyze(**RUN | {"trials": trials}, checkpoint=path)
        for text in (str(resumed), json.dumps(resumed.to_dict())):
            assert "first 100,000 decks come from a checkpoint of an earlier release" in words(text)
    assert "earlier release" not in explained(ss.analyze(**RUN, checkpoint=tmp_path / "new"))


def test_a_half_finished_run_of_late_0_1_0_ends_as_an_unbroken_one(tmp_path, tallied):
    run = {
        "routine": "riffle*8, cut",
        "trials": 4 * chunk_size(52),
        "start": "clumps",
        "analyzers": "poker, rising, position, neighbours, bridge, guessing, new_age, zones, "
        "hole_cards(2), key_card, draws(AS), clump(AS), opening_hand(AS)",
    }
    resumed = ss.analyze(**run, checkpoint=shutil.copy(LATE_SAMPLE, tmp_path))
    assert sorted(tallied[0]) == [2, 3]
    ours, unbroken = resumed.to_dict(), ss.analyze(**run, rng=1).to_dict()
    # That release counted no splits or balanced hands, so those and their tests have fewer deals.
    for name in ("splits", "balanced", "per_deal", "pvalue"):
        del ours["results"]["bridge"][name], unbroken["results"]["bridge"][name]
    assert ours == unbroken
    assert resumed.bridge.per_deal["deals"].tolist() == [
        4 * chunk_size(52),
        *[2 * chunk_size(52)] * 2,
    ]
    assert f"of the last {2 * chunk_size(52):,} deals" in explained(resumed)
    assert "earlier release" not in explained(resumed)


def mash_sample(cards, folder):
    """Return a copy of what 0.1.0 saved of one chunk of ``human_mash*2``."""
    return Path(shutil.copy(SAMPLE.with_name(f"checkpoint-human-mash-{cards}-0.1.0.json"), folder))


@pytest.mark.parametrize(
    ("routine", "cards"),
    [("human_mash*2", 52), ("human_mash(lead=4.8)*2", 52), ("human_mash(lead=4.8)*2", 10)],
)
def test_human_mashes_of_0_1_0_resume_with_the_lead_that_they_had(
    routine, cards, tmp_path, tallied
):
    run = {"trials": 2 * chunk_size(cards), "deck": cards, "analyzers": "rising"}
    resumed = ss.analyze(routine, **run, checkpoint=mash_sample(cards, tmp_path))
    assert tallied[0] == [1]
    assert resumed.to_dict() == ss.analyze(routine, **run, rng=1).to_dict()


def test_human_mashes_of_0_1_0_are_not_continued_with_a_small_decks_shorter_lead(tmp_path):
    path = mash_sample(10, tmp_path)
    saved = path.read_bytes()
    with pytest.raises(ss.ShuffleStatsError, match=r"write lead=4\.8"):
        ss.analyze("human_mash*2", 100_000, deck=10, analyzers="rising", checkpoint=path)
    assert path.read_bytes() == saved


def test_mashes_with_the_shorter_lead_are_not_continued_with_that_of_0_1_0(tmp_path):
    run = {"trials": 100, "deck": 10, "analyzers": "rising", "checkpoint": tmp_path / "run"}
    ss.analyze("human_mash", **run)
    with pytest.raises(ss.ShuffleStatsError, match="lead"):
        ss.analyze("human_mash(lead=4.8)", **run)


def test_a_later_releases_checkpoint_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(checkpoint, "STREAM_VERSION", 99)
        ss.analyze(**RUN, checkpoint=tmp_path / "run")
    with pytest.raises(ss.ShuffleStatsError, match="newer shufflestats"):
        ss.analyze(**RUN, checkpoint=tmp_path / "run")


def test_chunks_keep_their_released_sizes_and_streams():
    """Otherwise an old checkpoint could go on with a stream that it had already counted."""
    assert [chunk_size(n) for n in (4, 52, 10_000)] == [50_000, 9_615, 50]
    released = np.random.SFC64(np.random.SeedSequence(7, spawn_key=(0, 3)))
    ours = streams.stream(7, streams.Purpose.SHUFFLING, 3).bit_generator
    assert ours.random_raw(4).tolist() == released.random_raw(4).tolist()


def test_a_tally_that_cannot_be_stored_is_refused(tmp_path):
    class Seen(ss.Analyzer):
        def tally(self, decks, spec):
            return set(decks[:, 0].tolist())

        def merge(self, a, b):
            return a | b

    with pytest.raises(ss.ShuffleStatsError, match="cannot hold a tally of type set"):
        ss.analyze("riffle", 10**12, analyzers=[Seen()], checkpoint=tmp_path / "run")


def test_the_stream_version_goes_up_whenever_a_seed_gives_other_decks():
    needs = {"bury": "(3, 4)", "run": "(3)", "split": "(2, riffle)", "wash": "(9)"}
    names = [model.name for model in MODELS if model is not ss.Replay]
    routines = ["riffle*7", *sorted(name + needs.get(name, "") for name in names)]
    decks = np.array([ss.simulate(one, chunk_size(52) + 5, rng=1)[-10:] for one in routines])
    assert (streams.STREAM_VERSION, hashlib.sha256(decks).hexdigest()[:12]) == (2, "52cdfd49428c")


def test_counts_past_two_to_the_32_stay_right():
    spec = ss.DeckSpec.parse(52)
    battery = Battery.choose("poker(3), rising, position, neighbours, bridge, zones", spec)
    decks = ss.simulate("riffle*4", 1_000, rng=1)
    small = large = [analyzer.tally(decks, spec) for analyzer in battery.analyzers.values()]
    for _ in range(29):
        large = battery.merge(large, large)
    before, after = (battery.results(tallies, 1) for tallies in (small, large))
    assert after["rising"].table["observed"].sum() == 1_000 * 2**29
    for key, result in after.items():
        slack = 0.04 * (key == "position")  # Scaled up, 1,000 decks lose their 0.038 correction.
        assert result.headline.value == pytest.approx(before[key].headline.value, abs=slack + 1e-9)
        assert 0 < result.headline.margin < before[key].headline.margin / 10_000
        assert result.pvalue < 1e-12
        assert "± 0.000" in str(result.headline)
