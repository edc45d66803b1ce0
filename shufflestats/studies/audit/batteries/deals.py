"""The tests of bridge deals. A deal's four hands depend on each other, so it is one trial."""

import numpy as np

from shufflestats.analyzers import deal_shapes
from shufflestats.cards.names import CODES
from shufflestats.core.arrays import Ints
from shufflestats.core.document import Remark
from shufflestats.core.layout import listing
from shufflestats.exact.games import BRIDGE_HAND, bridge_patterns, deal_points_law
from shufflestats.features.bridge import (
    BALANCED,
    EVEN_SPLITS,
    VOIDS,
    high_card_points,
    seat_points,
    suit_lengths,
    suit_pattern,
)
from shufflestats.features.holdings import DEAL_WILDNESS
from shufflestats.studies.audit.batteries.battery import (
    AuditBattery,
    Findings,
    odd_findings,
)
from shufflestats.studies.audit.findings import (
    Finding,
    Upshot,
    combined,
    count_finding,
    feature_finding,
    histogram_finding,
    table_finding,
    with_category_names,
)
from shufflestats.studies.audit.samples.hands import SEATS, HandSample

BATTERY: AuditBattery[HandSample] = AuditBattery()


@BATTERY.test("cards", "cards", "how often each card is dealt")
def cards(deals: HandSample, rng: np.random.Generator) -> Finding:
    """Test the table of how often each seat gets each card."""
    held = [np.bincount(hands.ravel(), minlength=deals.n) for hands in _by_seat(deals)]
    widths = np.full(len(SEATS), BRIDGE_HAND)
    uneven = "the cards are shared unevenly among the seats"
    return table_finding(np.column_stack(held), widths, seat_has_card, uneven, rng)


def seat_has_card(card: int, seat: int) -> str:
    """Return "South has AS" or the like."""
    return f"{SEATS[seat]} has {CODES[card]}"


def _are_bridge_hands(hands: HandSample) -> bool:
    return hands.are_deals or (hands.are_playing_cards and hands.drawn == BRIDGE_HAND)


@BATTERY.test(
    "suit_patterns",
    "suit patterns",
    "the lengths of the four suits in each hand",
    applies=_are_bridge_hands,
)
def suit_patterns(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test how often each seat has each pattern of suit lengths."""
    return combined([pattern for pattern, _ in _seat_findings(hands, rng)])


@BATTERY.test("points", "points", "each seat's high-card points", applies=_are_bridge_hands)
def points(hands: HandSample, rng: np.random.Generator) -> Finding:
    """Test each seat's high-card points."""
    return combined([total for _, total in _seat_findings(hands, rng)])


@BATTERY.test(
    "wildness", "wildness of deals", "how uneven the suits are in all four hands together"
)
def wildness(deals: HandSample, rng: np.random.Generator) -> Finding:
    """Test how uneven the suits are in all four hands together."""
    return feature_finding(DEAL_WILDNESS, deals.numbers, deals.n, rng)


# Balanced hands get no test here. Wildness sees them sooner, and each test costs power.
@BATTERY.test("voids", "voids", "how often a hand has no card of a suit")
def voids(deals: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many voids a deal has. They are so rare that wildness misses even their absence."""
    counts = np.bincount(VOIDS.read(suit_lengths(deals.numbers)))
    return histogram_finding(f"{VOIDS.label} in a deal", counts, VOIDS.law(), rng)


@BATTERY.test("suit_splits", "suit splits", "how often the opponents' cards divide evenly")
def suit_splits(deals: HandSample, rng: np.random.Generator) -> Finding:
    """Test how many suits of a deal divide as evenly as they can."""
    counts = np.bincount(EVEN_SPLITS.read(suit_lengths(deals.numbers)))
    return histogram_finding(f"{EVEN_SPLITS.label} in a deal", counts, EVEN_SPLITS.law(), rng)


@BATTERY.test("best_hand", "best hand", "how often each seat has the most points")
def best_hand(deals: HandSample, rng: np.random.Generator) -> Finding:
    """Test how often each seat has the most points, alone or in a tie."""
    fair_points, chances = deal_points_law()
    chance = float(chances[fair_points[:, 0] == fair_points.max(axis=1)].sum())
    held = seat_points(deals.numbers)
    times = (held == held.max(axis=1, keepdims=True)).sum(axis=0)
    return combined(
        [
            count_finding(f"{SEATS[seat]} has the most points", times[seat], deals.trials, chance)
            for seat in np.argsort(-times, kind="stable")
        ]
    )


def shape_notes(deals: HandSample, findings: Findings, alpha: float) -> list[str]:
    """Say whether the deals are flatter than fair, and by how much in a session."""
    is_biased = bool(odd_findings(findings, alpha).keys() - {best_hand})
    tally = deal_shapes.tally_shapes(suit_lengths(deals.numbers))
    shapes = deal_shapes.shapes_table(tally, is_biased)
    shares = deal_shapes.familiar_shares(shapes, deal_shapes.splits_table(tally))
    figures = {
        str(name): f"{share:.1%}{f' ± {margin:.1%}' if margin > 0 else ''} (fair {fair:.1%})"
        for name, share, margin, fair in shares.itertuples()
    }
    in_full = listing([f"{name} {figure}" for name, figure in figures.items()])
    flatness, session = (
        deal_shapes.flatness_text(shapes, is_biased),
        deal_shapes.session_text(shapes),
    )
    # Of so many figures, one often lies outside its 95% margin.
    doubt = "" if is_biased else ", which may be chance"
    return [
        Upshot(f"{flatness} Balanced hands: {figures[BALANCED.label]}{doubt}."),
        Remark(f"{session} As shares: {in_full}. Margins and ranges are 95%.".strip()),
    ]


def _by_seat(hands: HandSample) -> list[Ints]:
    """Return the cards of each seat of some deals, or of the one seat of some bridge hands."""
    return np.hsplit(hands.numbers, hands.drawn // BRIDGE_HAND)


def _seat_findings(hands: HandSample, rng: np.random.Generator) -> list[tuple[Finding, Finding]]:
    """Return the tests of each seat's pattern and points, which are run once, seat by seat."""
    if not hands.seat_findings:
        owners = [f"{seat}'s hand" for seat in SEATS] if hands.are_deals else ["the hand"]
        for owner, held in zip(owners, _by_seat(hands), strict=True):
            hands.seat_findings.append(_pattern_and_points(owner, held, rng))
    return hands.seat_findings


def _pattern_and_points(
    owner: str, held: Ints, rng: np.random.Generator
) -> tuple[Finding, Finding]:
    n = len(CODES)
    pattern = suit_pattern(1, numbers=np.arange(n), places=np.arange(BRIDGE_HAND))
    total = high_card_points(1, numbers=np.arange(n), places=np.arange(BRIDGE_HAND))
    shapes = ["-".join(map(str, lengths)) for lengths in bridge_patterns()]

    def event(shape: int) -> str:
        return f"{owner} is {shapes[shape]}"

    counts = np.bincount(pattern.measure(held))
    of_pattern = histogram_finding(f"pattern of {owner}", counts, pattern.law(n), rng, event)
    counts = np.bincount(total.measure(held))
    of_points = histogram_finding(f"points of {owner}", counts, total.law(n), rng)
    return with_category_names(of_pattern, shapes), of_points
