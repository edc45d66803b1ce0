"""Is this shuffler as it was intended, where that is not "all orders equally likely"?

`intention` turns ``like`` or ``weights`` into reference records, and `battery` tests the user's
records against those. `procedure` runs that, and for ``sample`` the tests of hands too.
`suggestions` points a plain audit to these options.
"""
