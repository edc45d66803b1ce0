"""Each model done card by card from its definition, and the enumeration of all that can happen.

A model here takes a list, top first, and `pick`, which chooses among weighted options.
Nothing is shared with the package.
"""

import itertools
import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache


def exact_law(model, n):
    """Run `model` once for every sequence of choices, and add up the chance of each order."""
    law, unexplored = defaultdict(float), [[]]
    while unexplored:
        order, chance = _replay(model, n, unexplored.pop(), unexplored)
        law[order] += chance
    assert math.isclose(sum(law.values()), 1)
    return dict(law)


def _replay(model, n, script, unexplored):
    made, chance = [], 1.0

    def pick(options, weights=None):
        nonlocal chance
        options = list(options)
        weights = list(weights or [1] * len(options))
        if len(made) < len(script):
            index = script[len(made)]
        else:
            index, *others = (i for i, weight in enumerate(weights) if weight > 0)
            unexplored.extend([*made, other] for other in others)
        made.append(index)
        chance *= weights[index] / sum(weights)
        return options[index]

    return tuple(model(list(range(n)), pick)), chance


def then(*models):
    def routine(deck, pick):
        for model in models:
            law = _law_of(model, len(deck))
            deck = [deck[source] for source in pick(law, law.values())]
        return deck

    return routine


_law_of = cache(exact_law)


def coin(pick, chance=0.5):
    return pick([True, False], [chance, 1 - chance])


def both_ends(low, high):
    return range(low, high + 1)


def half_up(number):
    return math.floor(number + Fraction(1, 2))


def zone(low, high, n):
    return both_ends(*(min(max(half_up(Fraction(end * n, 52)), 1), n - 1) for end in (low, high)))


def swapped(deck, pairs):
    for i, j in pairs:
        deck[i], deck[j] = deck[j], deck[i]
    return deck


def fisher_yates(deck, pick):
    return swapped(deck, [(i, pick(range(i + 1))) for i in range(len(deck) - 1, 0, -1)])


def naive_swap(deck, pick):
    return swapped(deck, [(i, pick(range(len(deck)))) for i in range(len(deck))])


def sattolo(deck, pick):
    return swapped(deck, [(i, pick(range(i))) for i in range(len(deck) - 1, 0, -1)])


def modulo_bias(bits):
    return lambda deck, pick: swapped(
        deck, [(i, pick(range(2**bits)) % (i + 1)) for i in range(len(deck) - 1, 0, -1)]
    )


def comparator_sort(deck, pick):
    if len(deck) < 2:
        return deck
    left = comparator_sort(deck[: len(deck) // 2], pick)
    right = comparator_sort(deck[len(deck) // 2 :], pick)
    merged = []
    while left and right:
        merged.append((left if coin(pick) else right).pop(0))
    return merged + left + right


def drop_together(packets, pick):
    """Drop cards from the bottoms of the packets, in proportion to their sizes."""
    pile = []
    while any(packets):
        pile.insert(0, pick(packets, [len(packet) for packet in packets]).pop())
    return pile


def riffle(bias=0.5, cuts=None):
    def model(deck, pick):
        n = len(deck)
        binomial = [math.comb(n, k) * bias**k * (1 - bias) ** (n - k) for k in range(n + 1)]
        cut = pick(cuts) if cuts else pick(range(n + 1), binomial)
        return drop_together([deck[:cut], deck[cut:]], pick)

    return model


def three_packet_riffle(deck, pick):
    n = len(deck)
    cuts = [(a, b) for a in range(n + 1) for b in range(a, n + 1)]
    a, b = pick(cuts, [math.comb(n, b) * math.comb(b, a) for a, b in cuts])
    return drop_together([deck[:a], deck[a:b], deck[b:]], pick)


def inverse_riffle(deck, pick):
    labels = [coin(pick) for _ in deck]
    return sorted(deck, key=labels.__getitem__)


def woven(deck, sides):
    packets = [deck[: sides.count(0)], deck[sides.count(0) :]]
    return [packets[side].pop(0) for side in sides]


def clumpy_riffle(repeat):
    def model(deck, pick):
        sides = [pick([0, 1])]
        while len(sides) < len(deck):
            sides.append(sides[-1] if coin(pick, repeat) else 1 - sides[-1])
        return woven(deck, sides)

    return model


def human_riffle(mean, spread, switch, top, bottom):
    def weight(sides):
        switches = sum(a != b for a, b in itertools.pairwise(sides))
        return switch**switches * top ** (sides[0] == 0) * bottom ** (sides[-1] == 1)

    def model(deck, pick):
        n = len(deck)
        curve = [math.exp(-(((c / n - mean) / spread) ** 2) / 2) for c in range(1, n)]
        cut = pick(range(1, n), curve)
        ways = [s for s in itertools.product((0, 1), repeat=n) if s.count(0) == cut]
        return woven(deck, pick(ways, map(weight, ways)))

    return model


def packet_riffle(cuts, sizes):
    def model(deck, pick):
        cut = pick(cuts)
        hand, other = pick([(deck[:cut], deck[cut:]), (deck[cut:], deck[:cut])])
        pile = []
        while hand and other:
            size = pick(sizes)
            pile, hand, other = hand[-size:] + pile, other, hand[:-size]
        return hand + other + pile

    return model


def mash(cuts, offsets, doubles):
    def model(deck, pick):
        cut = pick(cuts)
        half, other = pick([(deck[:cut], deck[cut:]), (deck[cut:], deck[:cut])])
        pile, size = [], pick(offsets)
        while half and other:
            pile, half, other = pile + half[:size], other, half[size:]
            size = 2 if coin(pick, doubles) else 1
        return pile + half + other

    return model


def thorp(deck, pick):
    half, pile = len(deck) // 2, []
    for pair in zip(deck[:half], deck[half : 2 * half], strict=True):
        pile += pair if coin(pick) else pair[::-1]
    odd = deck[2 * half :]
    return odd + pile if coin(pick) else pile + odd


def packets(sizes):
    def model(deck, pick):
        pile = []
        while deck:
            size = pick(sizes)
            pile, deck = deck[:size] + pile, deck[size:]
        return pile

    return model


def restacked(deck, breaks):
    ends = itertools.pairwise(sorted({0, *breaks, len(deck)}))
    return [card for start, stop in reversed(list(ends)) for card in deck[start:stop]]


def pemantle(p):
    return lambda deck, pick: restacked(deck, [g for g in range(1, len(deck)) if coin(pick, p)])


def strip(counts):
    def model(deck, pick):
        n, count = len(deck), pick(counts)
        packet, breaks = Fraction(n, count), []
        for j in range(1, count):
            ends = (half_up(j * packet + side * packet / 5) for side in (-1, 1))
            breaks.append(pick(both_ends(*(min(max(end, 1), n - 1) for end in ends))))
        return restacked(deck, breaks)

    return model


def cut(places):
    def model(deck, pick):
        k = pick(places)
        return deck[k:] + deck[:k]

    return model


def pile(k, random_pickup=False, random_deal=False):
    def model(deck, pick):
        piles = [[] for _ in range(k)]
        for turn, card in enumerate(deck):
            piles[pick(range(k)) if random_deal else turn % k].insert(0, card)
        return list(
            itertools.chain(*(pick(itertools.permutations(piles)) if random_pickup else piles))
        )

    return model


def shelf(m):
    def model(deck, pick):
        shelves = [[] for _ in range(m)]
        for card in reversed(deck):
            cards = pick(shelves)
            cards.insert(0 if coin(pick) else len(cards), card)
        return list(itertools.chain(*shelves))

    return model


SIDE = 12_000


@cache
def _palm_covers(coordinates, reach):
    """Count the spots along one axis by which cards they cover."""
    spots = both_ends(-reach, SIDE + reach)
    return Counter(tuple(abs(c - spot) <= reach for c in coordinates) for spot in spots)


def wash(strokes, palm, push):
    reach, length = round(palm * SIDE / 2), round(push * SIDE)

    def model(deck, pick):
        n = len(deck)
        points = [[int((card + 0.5) / n * SIDE), SIDE // 2] for card in deck]
        for _ in range(strokes):
            covers = [_palm_covers(along, reach) for along in zip(*points, strict=True)]
            across, along = (pick(cover, cover.values()) for cover in covers)
            moving = [c for c in deck if across[c] and along[c] and coin(pick)]
            axis, sign = pick(itertools.product((0, 1), (-1, 1))) if moving else (0, 0)
            for card in moving:
                points[card][axis] = min(max(points[card][axis] + sign * length, 0), SIDE)
        columns = [[c for c in deck if points[c][0] == x] for x in sorted({p[0] for p in points})]
        return [card for column in columns for card in pick(itertools.permutations(column))]

    return model


def top_to_random(deck, pick):
    place = pick(range(len(deck)))
    deck.insert(place, deck.pop(0))
    return deck


def random_to_top(deck, pick):
    deck.insert(0, deck.pop(pick(range(len(deck)))))
    return deck


def random_transposition(deck, pick):
    return swapped(deck, [(pick(range(len(deck))), pick(range(len(deck))))])


def split_in_two(model):
    def routine(deck, pick):
        middle = (len(deck) + 1) // 2
        return model(deck[:middle], pick) + model(deck[middle:], pick)

    return routine


def human_mash(mean, spread, lower_first, lead, run):
    def model(deck, pick):
        n = len(deck)
        curve = [math.exp(-(((c / n - mean) / spread) ** 2) / 2) for c in range(1, n)]
        cut = pick(range(1, n), curve)
        packet, other = deck[:cut], deck[cut:]
        if coin(pick, lower_first):
            packet, other = other, packet
        poisson = [(lead - 1) ** k / math.factorial(k) for k in range(40)]
        size = 1 + pick(range(n), [*poisson[: n - 1], sum(poisson[n - 1 :])])
        pile, packet, other = packet[:size], other, packet[size:]
        while packet and other:
            pile.append(packet.pop(0))
            if coin(pick, 1 / run):
                packet, other = other, packet
        return pile + packet + other

    return model


def near_equal_piles(deck, count):
    piles = []
    for left in range(count, 0, -1):
        size = math.ceil(len(deck) / left)
        piles.append(deck[:size])
        deck = deck[size:]
    return piles


def plug(cards, parts):
    def model(deck, pick):
        rest = deck[: len(deck) - cards]
        above = [[] for _ in range(len(rest) + 1)]
        for part in near_equal_piles(deck[len(rest) :], parts):
            above[pick(range(len(above)))] += part
        return [card for at, put in enumerate(above) for card in put + rest[at : at + 1]]

    return model


def grab(pile, sizes, pick):
    size = pick(sizes) if pile else 0
    taken = pile[:size]
    del pile[:size]
    return taken


def join(one, other, afterwards, pick):
    joined = drop_together([one, other], pick)
    return afterwards(joined, pick) if afterwards else joined


def marry(count, sizes, afterwards=None):
    def model(deck, pick):
        piles, finished = near_equal_piles(deck, count), []
        while any(piles):
            for one, other in zip(piles[: count // 2], piles[count // 2 :], strict=True):
                if one or other:
                    grabs = grab(one, sizes, pick), grab(other, sizes, pick)
                    finished = join(*grabs, afterwards, pick) + finished
        return finished

    return model


def stepladder(sizes, afterwards=None):
    def model(deck, pick):
        halves = near_equal_piles(deck, 2)
        middle = join(*(grab(half, sizes, pick) for half in halves), afterwards, pick)
        while any(halves):
            for half in filter(None, halves):
                grabs = grab(middle, sizes, pick), grab(half, sizes, pick)
                middle = join(*grabs, afterwards, pick) + middle
        return middle

    return model


def definitions(n):
    """Return some routines, each with its definition for a deck of `n`. Add a new model here."""
    gsr = riffle()
    dealers_strip = strip(both_ends(4, 6))
    return {
        "fisher_yates": fisher_yates,
        "naive_swap": naive_swap,
        "sattolo": sattolo,
        "modulo_bias(bits=3)": modulo_bias(3),
        "modulo_bias(bits=1)": modulo_bias(1),
        "comparator_sort": comparator_sort,
        "riffle": gsr,
        "riffle(bias=0.3)": riffle(bias=0.3),
        "riffle(cut=1)": riffle(cuts=[1]),
        "riffle(cut=short)": riffle(cuts=zone(5, 15, n)),
        "riffle(cut=wide)": riffle(cuts=zone(10, 43, n)),
        "riffle(piles=3)": three_packet_riffle,
        "riffle*2": then(gsr, gsr),
        "riffle(piles=3), riffle": then(three_packet_riffle, gsr),
        "riffle(bias=0.2), riffle": then(riffle(bias=0.2), gsr),
        "clumpy_riffle": clumpy_riffle(0.7),
        "clumpy_riffle(repeat=0.2)": clumpy_riffle(0.2),
        "clumpy_riffle(repeat=0.5)": gsr,
        "human_riffle": human_riffle(23.79 / 52, 1.84 / 52, 1.69, 0.286, 3.28),
        "human_riffle(0.3, 0.25, 0.5, 3, 0.7)": human_riffle(0.3, 0.25, 0.5, 3, 0.7),
        "packet_riffle": packet_riffle(zone(19, 31, n), both_ends(1, 5)),
        "packet_riffle(cut=3, size=1..2)": packet_riffle([3], [1, 2]),
        "mash": mash({n // 2, n - n // 2}, both_ends(1, 5), 0.1),
        "mash(1..2, 0.3, 0.2)": mash(range(1, n), [1, 2], 0.3),
        "human_mash": human_mash(0.594, 0.048, 0.889, max(4.8 * min(n, 40) / 40, 1), 1.25),
        "human_mash(lead=4.8)": human_mash(0.594, 0.048, 0.889, 4.8, 1.25),
        "human_mash(0.4, 0.3, 0.3, 1.5, 2)": human_mash(0.4, 0.3, 0.3, 1.5, 2),
        "thorp": thorp,
        "overhand": packets(both_ends(1, 9)),
        "overhand(p=0.25)": pemantle(0.25),
        "hindu": packets(both_ends(4, 9)),
        "hindu(size=2..3)": packets([2, 3]),
        "running_cuts(size=1..3)": packets([1, 2, 3]),
        "strip": dealers_strip,
        "strip(packets=1..3)": strip([1, 2, 3]),
        "box": strip([4]),
        "cut": cut(zone(10, 43, n)),
        "cut(deep)": cut(zone(35, 45, n)),
        "cut(any)": cut(range(n)),
        "cut(-2..-1)": cut([-2, -1]),
        "pile(3, pickup=random)": pile(3, random_pickup=True),
        "pile(6, pickup=random)": pile(6, random_pickup=True),
        "pile(3, deal=random)": pile(3, random_deal=True),
        "pile(2, pickup=random, deal=random)": pile(2, True, True),
        "shelf(1)": shelf(1),
        "shelf(3)": shelf(3),
        "shelf(1)*2": then(shelf(1), shelf(1)),
        "wash(2)": wash(2, 0.5, 0.3),
        "wash(1, palm=1, push=0.5)": wash(1, 1, 0.5),
        "top_to_random": top_to_random,
        "random_to_top": random_to_top,
        "random_transposition": random_transposition,
        "split(2, riffle)": split_in_two(gsr),
        "plug": plug(half_up(Fraction(n, 4)), 2),
        "plug(3)": plug(3, 2),
        "marry": marry(2, [1]),
        "marry(grab=1..3)": marry(2, [1, 2, 3]),
        "marry(4, 1..2, top_to_random)": marry(4, [1, 2], top_to_random),
        "stepladder": stepladder([1]),
        "stepladder(1..3)": stepladder([1, 2, 3]),
        "stepladder(1..2, top_to_random)": stepladder([1, 2], top_to_random),
        "cut(1), riffle": then(cut([1]), gsr),
        "riffle, cut(1)": then(gsr, cut([1])),
        "(top_to_random, cut(1))*2": then(*[top_to_random, cut([1])] * 2),
        "casino": then(then(gsr, gsr), then(dealers_strip, gsr), cut(zone(10, 43, n))),
    }
