"""Is this real shuffler fair, and if not, what is wrong with it?

`study` hands the records to one of the `procedures`. That turns them into one of the `samples` and
runs its `batteries`, in which each test gives a `Finding`. If some are odd, `diagnosis` goes
through the known `faults`. `power` says what could have been missed. `intended` tests
records against any other law. `result` holds it all, and
`presenter` words it.
"""
