"""A refusal names its cause, and the first flag that it offers gives the right records."""

import re

import numpy as np
import pytest

import shufflestats as ss
from tests.files.forms import NEW, VOCABULARIES, read, table
from tests.files.ordinary import chunks, numbered, orders
from tests.files.writers import names_of

KINDS = "land:24,spell:36"
DRAWS = [sorted(draw, key=int) for draw in orders(range(1, 51), 300, 5)]
STARS = [sorted(draw, key=int) for draw in orders(range(1, 13), 300, 2, seed=6)]
HANDS = orders(range(1, 53), 300, 5)
DECKS = orders(range(1, 11), 20)
MULLIGANS = [hand[: 7 - (at % 40 == 7)] for at, hand in enumerate(orders(NEW, 300, 7))]
SHOE = orders(np.tile(NEW, 6), 300, 4)
LATER = orders(range(1, 41), 200, 5) + orders(range(1, 45), 100, 5)


def beside(records, others):
    return table([*record, *more] for record, more in zip(records, others, strict=True))


def followed(refusal):
    """Return the option that a refusal offers first."""
    name, value = re.search(r"Give --([\w-]+),? (?:such as )?'?([\w.]*\w)", str(refusal)).groups()
    if name == "columns":
        return {name: tuple(map(int, value.split("..")))}
    return {name.replace("-", "_"): value}


@pytest.mark.parametrize("skip_bad", [False, True])
@pytest.mark.parametrize(
    ("text", "options", "records"),
    [
        (beside(HANDS, STARS), {}, HANDS),
        (beside(HANDS, STARS), {"deck": 52}, HANDS),
        (beside(STARS, DRAWS), {"deck": 50}, DRAWS),
        (beside(HANDS, [[at * 7 % 3 % 2 + 1] for at in range(300)]), {"deck": 52}, HANDS),
        (beside(DECKS, [[0]] * 20), {}, DECKS),
        (beside([[11]] * 20, DECKS), {}, DECKS),
        (table(MULLIGANS), {}, MULLIGANS),
        (table(SHOE), {}, SHOE),
        (table(LATER), {"deck": 40}, LATER),
        (table(zip(*HANDS, strict=True)), {}, HANDS),
        (table(np.reshape(orders(NEW, 9), (-1, 13))), {}, orders(NEW, 9)),
    ],
    ids=range(11),
)
def test_advice_that_is_followed_gives_the_records(text, options, records, skip_bad):
    with pytest.raises(ss.ShuffleStatsError) as refusal:
        read(text, skip_bad=skip_bad, **options)
    assert "--skip-bad" not in str(refusal.value)
    assert names_of(read(text, **options | followed(refusal.value))) == records


@pytest.mark.parametrize("options", [{}, {"deck": 50}])
def test_a_second_run_of_titles_or_of_sorted_numbers_is_another_drum(options):
    titles = [*numbered("Ball ", 5), *numbered("Lucky Star ", 2)]
    assert names_of(read(table([titles]) + beside(DRAWS, STARS), **options)) == DRAWS
    assert names_of(read(beside(DRAWS, STARS), **options)) == DRAWS
    packed = (
        ["1/2/2026", " ".join([*draw, star])] for draw, (star, _) in zip(DRAWS, STARS, strict=True)
    )
    assert names_of(read(table(packed), **options)) == DRAWS


def test_a_flop_that_every_seat_repeats_counts_once():
    deals = orders(NEW, 60, 9)
    rows = ([at, *hole, *d[6:]] for at, d in enumerate(deals) for hole in chunks(d[:6], 2))
    titles = ["hand", *numbered("hole", 2), *numbered("flop", 3)]
    assert names_of(read(table([titles, *rows]))) == deals


def test_hands_that_share_a_session_and_no_shuffle_stay_apart():
    for cards, options in (NEW, {}), (VOCABULARIES["kinds"], {"deck": KINDS}):
        hands = orders(cards, 200, 2)
        rows = ([at // 2, *hand] for at, hand in enumerate(hands))
        assert names_of(read(table([["game", "c1", "c2"], *rows]), **options)) == hands


def with_a_score():
    """Return hands, each with a score that is low and happens never to be one of its cards."""
    rng = np.random.default_rng(1)
    scores = ([min(set(rng.permutation(52)[:12] + 1) - set(map(int, hand)))] for hand in HANDS)
    return beside(HANDS, scores)


@pytest.mark.parametrize(
    ("text", "own"),
    [
        (table(hand for d in orders(NEW, 100, 20) for hand in chunks(d, 5)), {"layout": "rows"}),
        (with_a_score(), {"columns": (1, 6)}),
    ],
    ids=["seats", "score"],
)
def test_a_conviction_must_survive_a_fair_rival(text, own):
    with pytest.raises(ss.ShuffleStatsError, match="looks biased") as refusal:
        ss.audit(read(text), rng=1)
    again = read(text, **followed(refusal.value))
    assert ss.audit(again, rng=1).verdict == "no_bias_found"
    assert ss.audit(read(text, **own), rng=1).verdict == "biased"


def test_a_bias_that_every_reading_shows_is_a_verdict():
    rng = np.random.default_rng(1)
    weights = np.linspace(1, 3, 52)
    hands = [rng.choice(52, 5, replace=False, p=weights / weights.sum()) for _ in range(600)]
    assert ss.audit(read(table(hands), deck=52), rng=1).verdict == "biased"


def test_the_user_may_say_which_column_parts_the_records():
    hands = orders(NEW, 20, 6)
    rows = (
        [at, "AB"[p // 3], card] for at, hand in enumerate(hands) for p, card in enumerate(hand)
    )
    text = table([["hand", "half", "card"], *rows])
    assert names_of(read(text)) == names_of(read(text, group_by=1)) == hands
    assert names_of(read(text, group_by="half")) == [one for h in hands for one in chunks(h, 3)]
    with pytest.raises(ss.ShuffleStatsError, match="no column 'seat'"):
        read(text, group_by="seat")


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"You drew the {ss.Card.parse(hand[0])}\n" for hand in orders(NEW, 60, 1)),
        table(orders(["Ann", "Bo", "Cy Lee", "Di", "Ed", "Flo"], 60), " "),
        table([range(10, 90, 3)]),
    ],
    ids=["prose", "names with spaces", "a lone record"],
)
def test_words_that_agree_by_accident_are_no_decks(text):
    with pytest.raises(ss.ShuffleStatsError):
        ss.audit(read(text), rng=1)
