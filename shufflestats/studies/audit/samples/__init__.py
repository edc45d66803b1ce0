"""Records in the form that the tests take, and the statistics that are computed from them."""
