"""Fitting `human_mash`, and records of several sizes of deck."""

import io

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.studies.fit.likelihood import log_prob_given_change
from shufflestats.studies.fit.mashes import Mashes, _Counts
from tests.helpers import FALSE_ALARM

ADVICE = "A mash would fit clearly better"


def strings(routine, count, n, seed):
    """Return shuffles that changed the deck, written as the packet of each card."""
    decks = [
        deck for deck in ss.simulate(routine, count, deck=n, rng=seed) if (np.diff(deck) != 1).any()
    ]
    cuts = [deck[(deck != np.arange(n)).argmax()] for deck in decks]
    return [
        "".join("LR"[int(card >= cut)] for card in deck)
        for deck, cut in zip(decks, cuts, strict=True)
    ]


def as_file(lines):
    return io.StringIO("\n".join(lines))


@pytest.mark.slow
def test_the_recorded_mashes_give_back_the_defaults(real_data):
    fit = ss.fit(real_data / "carrino_mashes.txt", model="human_mash", rng=1)
    assert (fit.shuffles, dict(fit.sizes)) == (9, {100: 5, 40: 4})
    assert fit.table["estimate"].to_dict() == pytest.approx(vars(ss.HumanMash(lead=4.8)), rel=0.005)
    by_default = ss.fit(real_data / "carrino_mashes.txt", rng=1)
    assert by_default.routine.startswith("human_riffle")
    assert ADVICE in by_default.notes[0]


def test_real_riffles_are_not_taken_for_mashes(real_data):
    assert ADVICE not in " ".join(ss.fit(real_data / "wood_riffles.txt", rng=1).notes)


def test_the_counts_have_the_likelihood_of_the_decks():
    decks = ss.simulate("human_mash", 300, deck=9, rng=1)
    decks = decks[(decks != np.arange(9)).any(axis=1)]
    model = ss.HumanMash(0.5, 0.2, 0.4, 3, 1.7)
    expected = log_prob_given_change(model, [decks]).sum()
    assert _Counts.of(decks).log_likelihood(model, with_bare_cuts=True) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize(("count", "sizes"), [(9, (60,)), (150, (16,))])
def test_the_intervals_cover_the_truth(count, sizes):
    truth = ss.HumanMash(lead=4.8)
    runs = 60
    misses = dict.fromkeys(vars(truth), 0)
    for seed in range(runs):
        batches = [ss.simulate(truth, count, deck=n, rng=(seed, n)) for n in sizes]
        # As whole decks are read: no unchanged deck, and from 16 cards up no bare cut.
        breaks = [(np.diff(decks.astype(int)) != 1).sum(axis=1) for decks in batches]
        kept = [
            decks[some > (n > 15)] for decks, some, n in zip(batches, breaks, sizes, strict=True)
        ]
        for name, (_, low, high) in Mashes(15).intervals(kept).items():
            misses[name] += not low <= getattr(truth, name) <= high
    assert max(misses.values()) <= stats.binom.isf(FALSE_ALARM * 100, runs, 0.05), misses


@pytest.mark.slow
@pytest.mark.parametrize(
    ("routine", "least", "most"), [("human_mash", 19, 20), ("human_riffle", 0, 1), ("riffle", 0, 1)]
)
def test_a_mash_is_advised_for_mashes_alone(routine, least, most):
    fits = [ss.fit(strings(routine, 12, 60, seed), rng=seed) for seed in range(20)]
    assert all(fit.routine.startswith("human_riffle") for fit in fits)
    assert least <= sum(ADVICE in fit.notes[0] for fit in fits) <= most


@pytest.mark.slow
@pytest.mark.parametrize("model", ["human_mash", "human_riffle"])
def test_several_sizes_are_fitted_together(model):
    lines = strings(model, 400, 40, 1) + strings(model, 300, 99, 2)
    fit = ss.fit(as_file(lines), model=model, rng=1)
    assert (dict(fit.sizes), fit.cards) == ({40: 400, 99: 300}, 40)
    widths = fit.table["high"] - fit.table["low"]
    truth = ss.HumanMash(lead=4.8) if model == "human_mash" else ss.HumanRiffle()
    assert (abs(fit.table["estimate"] - list(vars(truth).values())) < widths).all()
    assert (widths < 0.7 * fit.table["estimate"]).all()


@pytest.mark.slow
def test_whole_decks_of_several_sizes_are_read_like_strings():
    decks = [
        deck for n in (40, 60) for deck in ss.simulate("human_mash", 2, deck=n, rng=n).tolist()
    ]
    lines = strings("human_mash", 2, 40, 40) + strings("human_mash", 2, 60, 60)
    routines = {ss.fit(source, model="human_mash").routine for source in (decks, lines)}
    assert len(routines) == 1


@pytest.mark.parametrize(("length", "model"), [(59, "human_mash"), (59, None), (20, None)])
def test_a_slip_is_not_taken_for_another_deck(length, model):
    lines = strings("human_mash", 6, 60, 1)
    lines[3] = lines[3][:length]
    with pytest.raises(ss.ShuffleStatsError, match=f"line 4: {length} cards, not 60"):
        ss.fit(as_file(lines), model=model)


@pytest.mark.parametrize(
    "spoilt",
    [
        lambda lines: [part for line in lines for part in (line[:40], line[40:])],
        lambda lines: [*lines[:8], lines[8][:30], lines[8][30:]],
        lambda lines: [*lines[:4], lines[4] + lines[5], lines[6] + lines[7]],
        lambda lines: [*lines[:6], *(line[1:] for line in lines[6:])],
    ],
)
def test_broken_lines_are_not_taken_for_other_decks(spoilt):
    with pytest.raises(ss.ShuffleStatsError, match=r"cards, not \d+"):
        ss.fit(as_file(spoilt(strings("human_riffle", 9, 60, 1))))


@pytest.mark.slow
def test_a_lone_size_is_pointed_out_and_near_sizes_are_kept():
    lines = [
        line
        for count, n in ((5, 100), (2, 99), (1, 40))
        for line in strings("human_mash", count, n, n)
    ]
    fit = ss.fit(as_file(lines), model="human_mash")
    assert dict(fit.sizes) == {100: 5, 99: 2, 40: 1}
    assert any(note.startswith("Only line 8 has 40 cards") for note in fit.notes)


def test_overhand_shuffles_take_one_size():
    decks = [deck for n in (30, 60) for deck in ss.simulate("overhand", 3, deck=n, rng=1).tolist()]
    with pytest.raises(ss.ShuffleStatsError, match="one size of deck"):
        ss.fit(decks)


@pytest.mark.slow
def test_the_notes_of_a_mash_fit_speak_of_mashes(tmp_path):
    lines = ["RRRRLRLRLRLL", "RRLRLRLRLRLL", "RRRLRLLRLRLL", "RRRLRLRLR?LL", "RRRLRLRRLLLL"]
    (tmp_path / "mine.txt").write_text("\n".join(lines))
    reading = {"layout": "riffles", "skip_bad": True}
    records = ss.read_decks(tmp_path / "mine.txt", **reading)
    with pytest.raises(ss.ShuffleStatsError, match="read already; give skip_bad to read_decks"):
        ss.fit(records, skip_bad=True)
    for source, options in ((records, {}), (tmp_path / "mine.txt", reading)):
        notes = " ".join(ss.fit(source, model="human_mash", rng=1, **options).notes)
        assert "First mash (line 1)" in notes
        assert "Left out 1 mash:" in notes
    assert "riffle" not in notes.lower()
