def test_help_explains_the_terms_that_it_uses_and_no_others(run):
    mixing, odds = (" ".join(run(name, "--help").output.split()) for name in ("mixing", "odds"))
    for gloss in ("distance: the most that the shuffle changes", "yardstick: the one figure"):
        assert mixing.count(gloss) == 1
        assert gloss not in odds
